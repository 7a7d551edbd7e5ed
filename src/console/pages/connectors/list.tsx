import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../../../core/text/format.ts";
import type { OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { Filters } from "../../components/filters.tsx";
import { ConnectorLink } from "../../components/links.tsx";
import { Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../../components/table.tsx";
import { EscapedText } from "../../components/text.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";

type ConnectorRow = OutputOf<"status">["connectors"][number];

const NEXT_STEPS = {
  prerequisite: "Meet its prerequisite",
  credential: "Set up its credential",
  discovery: "Discover its tools",
  review: "Review its tools",
  grant: "Grant its tools",
};

const NO_CONNECTORS = (
  <EmptyState title="No connectors yet.">
    <Link href="/connect">Connect a server</Link> to choose which of its tools agents may call.
  </EmptyState>
);

export function ConnectorTable({
  connectors,
  empty = NO_CONNECTORS,
}: {
  connectors: ConnectorRow[];
  empty?: ReactNode;
}): ReactNode {
  return (
    <Table
      label="Connectors"
      rows={connectors}
      rowKey={({ name }) => name}
      empty={empty}
      alignRight={["Discovered", "Reviewed", "Granted"]}
      columns={{
        Connector: ({ name }) => <ConnectorLink name={name} />,
        State: ({ state, quarantined }) => (
          <span className="row">
            <Badge>{state}</Badge>
            {quarantined.length > 0 && <Badge tone="bad">{`${quarantined.length} quarantined`}</Badge>}
          </span>
        ),
        Server: ({ url }) => (
          <span className="muted">
            <EscapedText>{URL.canParse(url) ? new URL(url).host : url}</EscapedText>
          </span>
        ),
        "Next step": ({ nextStep }) => nextStep && NEXT_STEPS[nextStep],
        Discovered: ({ tools }) => formatNumber(tools.discovered),
        Reviewed: ({ tools }) => formatNumber(tools.reviewed),
        Granted: ({ tools }) => formatNumber(tools.granted),
      }}
    />
  );
}

export function ConnectorsPage(): ReactNode {
  const [{ search = "", state, cursor }] = useQueryString();
  const status = useOperation("status", {});
  const start = Number(cursor) || 0;
  const connect = (
    <Link href="/connect" className="button primary">
      Connect a server
    </Link>
  );
  return (
    <Page
      title="Connectors"
      description="The MCP servers in the applied configuration, and how many tools each has."
      actions={connect}
    >
      <Filters
        by={{
          search: "Name or URL",
          state: {
            label: "State",
            options: [["", "any"], "connected", "validating", "unreachable", "disabled"],
          },
        }}
      />
      <QueryView query={status}>
        {({ connectors }) => {
          const matching = connectors.filter(
            (connector) =>
              `${connector.name} ${connector.url}`.toLowerCase().includes(search.toLowerCase()) &&
              (!state || connector.state === state),
          );
          return (
            <>
              <ConnectorTable
                connectors={matching.slice(start, start + PAGE_SIZE)}
                empty={connectors.length > 0 ? <EmptyState title="No connector matches." /> : NO_CONNECTORS}
              />
              <Pager next={matching.length > start + PAGE_SIZE ? String(start + PAGE_SIZE) : null} />
            </>
          );
        }}
      </QueryView>
    </Page>
  );
}
