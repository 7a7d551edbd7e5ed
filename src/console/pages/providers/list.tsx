import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount, formatNumber } from "../../../core/text/format.ts";
import { Badge } from "../../components/badge.tsx";
import { Filters } from "../../components/filters.tsx";
import { ConnectorLink } from "../../components/links.tsx";
import { Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../../components/table.tsx";
import { EscapedText } from "../../components/text.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString, withQuery } from "../../data/query-string.ts";
import { describeAccount } from "./account.ts";

/** Slower than other pages, because each poll makes the Connector's server send its whole list, of several megabytes. */
const POLL_INTERVAL = 30_000;

function ProviderTable({ connectors }: { connectors: string[] }): ReactNode {
  const [{ connector = connectors[0], search, category, listed, cursor }] = useQueryString();
  const input = {
    connector,
    search,
    category,
    listed: listed ? listed === "yes" : undefined,
    cursor,
    limit: PAGE_SIZE,
  };
  const providers = useOperation("providers_list", input, {
    keepPrevious: true,
    pollInterval: POLL_INTERVAL,
  });
  const categories = providers.data?.categories ?? (category ? [category] : []);
  return (
    <>
      <Filters
        by={{
          ...(connectors.length > 1 && {
            connector: { label: "Connector", options: [["", connectors[0] ?? ""], ...connectors.slice(1)] },
          }),
          search: "Search",
          category: { label: "Category", options: [["", "any"], ...categories] },
          listed: {
            label: "Access",
            options: [
              ["", "any"],
              ["yes", "open or restricted"],
              ["no", "unlisted"],
            ],
          },
        }}
      />
      {providers.error && (
        <p>
          The providers come from the server of <ConnectorLink name={connector ?? ""} />.
        </p>
      )}
      <QueryView query={providers}>
        {({ providers: rows, total, next }) => (
          <>
            <Table
              label="Providers"
              rows={rows}
              rowKey={({ id }) => id}
              empty={<EmptyState title="No provider matches." />}
              alignRight={["Its actions"]}
              columns={{
                Provider: ({ id, name }) => (
                  <Link href={withQuery(`/providers/${encodeURIComponent(id)}`, { connector })}>
                    <EscapedText>{name}</EscapedText>
                  </Link>
                ),
                Categories: (provider) => provider.categories.join(", "),
                Account: ({ connection }) =>
                  connection && <Badge tone="good">{describeAccount(connection)}</Badge>,
                Access: ({ access, groups }) => (
                  <span className="row">
                    <Badge>{access}</Badge>
                    <EscapedText>{groups.join(", ")}</EscapedText>
                  </span>
                ),
                "Its actions": ({ actionCount }) => formatNumber(actionCount),
              }}
            />
            <div className="row spread">
              <small>{formatCount(total, "provider")}</small>
              <Pager next={next} />
            </div>
          </>
        )}
      </QueryView>
    </>
  );
}

export function ProvidersPage(): ReactNode {
  const catalog = useOperation("catalog", {});
  return (
    <Page
      title="Providers"
      description="The services behind one server. An agent can use only those that its Connector lists."
    >
      <QueryView query={catalog}>
        {({ connectors, templates }) => {
          const providerTemplates = templates.filter(({ providers }) => providers).map(({ name }) => name);
          const names = connectors
            .filter(({ template }) => providerTemplates.includes(template ?? ""))
            .map(({ name }) => name);
          if (names.length > 0) return <ProviderTable connectors={names} />;
          return (
            <EmptyState title="No connector has providers.">
              <Link href="/connect?template=open-connector">Connect an open-connector server</Link> to browse
              its catalog.
            </EmptyState>
          );
        }}
      </QueryView>
    </Page>
  );
}
