import { type ReactNode, useMemo } from "react";
import { Badge } from "../components/badge.tsx";
import { Caveats } from "../components/caveats.tsx";
import { Filters } from "../components/filters.tsx";
import { CallsLink, qualifiedToolName } from "../components/links.tsx";
import { Page } from "../components/page.tsx";
import { EmptyState, QueryView } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { Code } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

const PERIODS: [days: string, label: string][] = [
  ["", "30 days"],
  ["90", "90 days"],
  ["365", "a year"],
];

export function UnusedPage(): ReactNode {
  const [{ days }] = useQueryString();
  const period = Number(PERIODS.find(([value]) => value === days)?.[0]) || 30;
  const since = useMemo(() => new Date(Date.now() - period * 86_400_000).toISOString(), [period]);
  const unused = useOperation("unused", { since }, { keepPrevious: true, once: true });
  return (
    <Page
      title="Unused"
      parent={["Access", "/access"]}
      description="Granted tools that no call has used. A Grant that changed lately may be too new to judge."
    >
      <Filters by={{ days: { label: "Not called for", options: PERIODS } }} />
      <QueryView query={unused}>
        {({ unused: rows, caveats }) => (
          <>
            <Caveats caveats={caveats} />
            <Table
              label="Unused access"
              rows={rows}
              rowKey={({ grant }) => grant}
              empty={<EmptyState title="No granted tool went unused." />}
              columns={{
                Grant: ({ grant, whole }) => (
                  <span className="row">
                    <CallsLink filter={{ grant }}>{grant}</CallsLink>
                    {whole && <Badge tone="warn">all unused</Badge>}
                  </span>
                ),
                Tools: ({ connector, tools }) => (
                  <Code>{tools.map((tool) => qualifiedToolName({ connector, tool })).join(", ")}</Code>
                ),
                File: ({ file, line }) => <Code>{`${file}:${line}`}</Code>,
                Changed: ({ changedAt }) => <RelativeTime at={changedAt} />,
              }}
            />
            {rows.length > 0 && (
              <p className="muted">
                To take this access out of the manifests, run{" "}
                <Code>{`toolgrant unused --since ${period}d --remove`}</Code> in the config directory, and
                open a pull request. It keeps what may still be needed, and says why.
              </p>
            )}
          </>
        )}
      </QueryView>
    </Page>
  );
}
