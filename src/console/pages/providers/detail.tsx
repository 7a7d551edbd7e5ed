import type { ReactNode } from "react";
import { useParams } from "wouter";
import { formatCount } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { ConnectorLink } from "../../components/links.tsx";
import { Card, Collapsible, DescriptionList, Page } from "../../components/page.tsx";
import { QueryView } from "../../components/states.tsx";
import { Table } from "../../components/table.tsx";
import { Code, Prose } from "../../components/text.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString, withQuery } from "../../data/query-string.ts";
import { describeAccount } from "./account.ts";
import { ProviderActions } from "./connect.tsx";

function ProviderActionItem({
  id,
  description,
  fields,
}: OutputOf<"provider_show">["actions"][number]): ReactNode {
  return (
    <li className="tool">
      <Code>{id}</Code>
      <Prose>{description}</Prose>
      {fields.length > 0 && (
        <Collapsible summary={formatCount(fields.length, "input field")}>
          <Table
            label="Input fields"
            rows={fields}
            rowKey={({ name }) => name}
            empty={null}
            columns={{
              Field: ({ name }) => <Code>{name}</Code>,
              Type: ({ type, required }) => (required ? `${type}, required` : type),
              Description: (field) => field.description,
            }}
          />
        </Collapsible>
      )}
    </li>
  );
}

export function ProviderPage(): ReactNode {
  const { id = "" } = useParams();
  const [{ connector }] = useQueryString();
  const query = useOperation("provider_show", { provider: id, connector });
  const { data } = query;
  return (
    <Page
      title={data?.name ?? id}
      parent={["Providers", withQuery("/providers", { connector })]}
      description={data?.description}
      badge={data && <Badge>{data.access}</Badge>}
      actions={data && <ProviderActions provider={data} />}
    >
      <QueryView query={query}>
        {(provider) => (
          <>
            <Card title="Connection">
              <DescriptionList
                items={{
                  Connector: <ConnectorLink name={provider.connector} />,
                  Account: provider.connection ? describeAccount(provider.connection) : "Not connected",
                  "Who may use it": {
                    unlisted: "Nobody, until its Connector lists it",
                    open: "Whoever is granted the tool",
                    restricted: `Groups ${provider.groups.join(", ")}`,
                  }[provider.access],
                  Categories: provider.categories.join(", "),
                }}
              />
            </Card>
            <Card title={formatCount(provider.actions.length, "action")}>
              <ul className="divided">
                {provider.actions.map((action) => (
                  <ProviderActionItem key={action.id} {...action} />
                ))}
              </ul>
            </Card>
          </>
        )}
      </QueryView>
    </Page>
  );
}
