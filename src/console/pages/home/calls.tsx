import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { ApprovalLink, qualifiedToolName, ReceiptLink } from "../../components/links.tsx";
import { Card } from "../../components/page.tsx";
import { QueryView } from "../../components/states.tsx";
import { PAGE_SIZE, ShowMoreButton, Table } from "../../components/table.tsx";
import { Code } from "../../components/text.tsx";
import { RelativeTime } from "../../components/time.tsx";
import { useOperation } from "../../data/queries.ts";
import { refusalHeadline } from "../playground/refusal.tsx";

const FIRST_SHOWN = 5;
/** The most that `my_calls` gives at once. */
const MAX_SHOWN = 1_000;

export function useOwnCalls(limit = FIRST_SHOWN): UseQueryResult<OutputOf<"my_calls">> {
  return useOperation("my_calls", { limit }, { keepPrevious: true });
}

export function CallsCard(): ReactNode {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  return (
    <Card title="Your calls">
      <QueryView query={useOwnCalls(limit)}>
        {({ calls, next }) => (
          <>
            <Table
              label="Your calls"
              rows={calls}
              rowKey={({ invocationId }) => invocationId}
              empty={<p className="muted">No calls yet.</p>}
              columns={{
                Tool: (call) => <Code>{qualifiedToolName(call)}</Code>,
                When: ({ at }) => <RelativeTime at={at} />,
                Outcome: ({ invocationId, outcome, code, isError, approvalId }) => (
                  <div className="tool">
                    <span className="row">
                      <Badge>{outcome}</Badge>
                      <small>{code ? refusalHeadline(code) : isError && "The tool reported an error."}</small>
                      {approvalId && <ApprovalLink id={approvalId} />}
                    </span>
                    {code && <ReceiptLink id={invocationId} />}
                  </div>
                ),
              }}
            />
            {next && limit < MAX_SHOWN && (
              <ShowMoreButton of="calls" onClick={() => setLimit(Math.min(limit + PAGE_SIZE, MAX_SHOWN))} />
            )}
          </>
        )}
      </QueryView>
    </Card>
  );
}
