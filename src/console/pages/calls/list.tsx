import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatNumber } from "../../../core/text/format.ts";
import type { InputOf, OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { Filters } from "../../components/filters.tsx";
import { explainPath, qualifiedToolName } from "../../components/links.tsx";
import { Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { PAGE_SIZE, Pager, Table } from "../../components/table.tsx";
import { Code } from "../../components/text.tsx";
import { Timestamp } from "../../components/time.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";

export type Receipt = OutputOf<"calls_show">;

const OUTCOMES = ["completed", "denied", "failed", "pending", "unresolved", "resolved", "abandoned"];

export const RECEIPT_COLUMNS = {
  Time: ({ invocationId, at }: Receipt) => (
    <Link href={`/calls/${invocationId}`}>
      <Timestamp at={at} />
    </Link>
  ),
  // A child run is a subject of its own, which alone tells a reader nothing.
  Caller: ({ subject, parent, dispatcher }: Receipt) => (parent ? `${dispatcher}, by ${subject}` : subject),
  Tool: (receipt: Receipt) => (
    <Code>{[qualifiedToolName(receipt), receipt.actionId].filter(Boolean).join(" ")}</Code>
  ),
};

export const formatCallDuration = ({ durationMs }: Receipt): string =>
  durationMs === null ? "" : `${formatNumber(Math.round(durationMs))} ms`;

export function CallsPage(): ReactNode {
  const [{ outcome, subject, key, connector, tool, grant, run, since, until, cursor }] = useQueryString();
  const filter = { outcome, subject, key, connector, tool, grant, run, since, until };
  // Only the first page gets new calls, so later pages are not polled.
  const input = { ...filter, lostReads: true, cursor, limit: PAGE_SIZE } as InputOf<"calls_list">;
  const calls = useOperation("calls_list", input, {
    keepPrevious: true,
    once: Boolean(cursor),
  });
  const empty = Object.values(filter).some(Boolean) ? (
    <EmptyState title="No call matches.">Names must match whole.</EmptyState>
  ) : (
    <EmptyState title="No calls yet.">
      Make one in the <Link href="/playground">playground</Link>.
    </EmptyState>
  );
  return (
    <Page title="Calls" description="Every call and every refusal has a receipt. The newest come first.">
      <Filters
        by={{
          outcome: { label: "Outcome", options: [["", "any"], ...OUTCOMES] },
          subject: "Caller",
          key: "Key id",
          connector: "Connector",
          tool: "Tool",
          grant: "Grant",
          run: "Run",
          since: { label: "From", time: true },
          until: { label: "Until", time: true },
        }}
      />
      <QueryView query={calls}>
        {({ calls: rows, next }) => (
          <>
            <Table
              label="Calls"
              rows={rows}
              rowKey={({ invocationId }) => invocationId}
              empty={empty}
              alignRight={["Took"]}
              columns={{
                ...RECEIPT_COLUMNS,
                Outcome: ({ invocationId, outcome, code, isError }) => (
                  <span className="row">
                    <Badge>{outcome}</Badge>
                    <small>{code ?? (isError && "tool error")}</small>
                    {outcome === "denied" && (
                      <Link href={explainPath(invocationId)}>
                        <small>Explain</small>
                      </Link>
                    )}
                  </span>
                ),
                Grant: ({ grant }) => grant,
                Took: formatCallDuration,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
