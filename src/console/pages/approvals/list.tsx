import type { ReactNode } from "react";
import { Link } from "wouter";
import type { InputOf } from "../../../sdk/index.ts";
import { Badge } from "../../components/badge.tsx";
import { Filters } from "../../components/filters.tsx";
import { approvalPath, qualifiedToolName } from "../../components/links.tsx";
import { Card, Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { Pager } from "../../components/table.tsx";
import { Code, CodeBlock } from "../../components/text.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";
import {
  type Approval,
  ApprovalActions,
  ApprovalDetails,
  describeState,
  ObstacleBanner,
} from "./request.tsx";

const OTHER_STATES = ["approved", "rejected", "spent", "expired", "cancelled", "any"];

function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { id, state } = approval;
  const title = (
    <span className="row">
      <Link href={approvalPath(id)}>
        <Code>{qualifiedToolName(approval)}</Code>
      </Link>{" "}
      <Badge>{approval.effect}</Badge> <Badge>{state}</Badge>
    </span>
  );
  return (
    <Card title={title} actions={<ApprovalActions approval={approval} small />}>
      <ObstacleBanner {...approval} />
      {state === "cancelled" && <p className="muted">{describeState(approval)}</p>}
      <div className="columns">
        <ApprovalDetails approval={approval} />
        <CodeBlock value={approval.arguments} />
      </div>
    </Card>
  );
}

/** The reader's own calls that have been approved. They are no longer pending, but wait for the reader. */
function ReadyCalls(): ReactNode {
  const approved = useOperation("approvals_list", { state: "approved", mine: true }).data?.approvals;
  return approved
    ?.filter(({ may }) => may.call)
    .map((approval) => <ApprovalCard key={approval.id} approval={approval} />);
}

export function ApprovalsPage(): ReactNode {
  const [{ id, state = "pending", cursor }] = useQueryString();
  const input = {
    id,
    state: id || state === "any" ? undefined : state,
    cursor,
    limit: 20,
  } as InputOf<"approvals_list">;
  const approvals = useOperation("approvals_list", input, { keepPrevious: true });
  const isQueue = state === "pending" && !id;
  return (
    <Page title="Approvals" description="Calls that a Grant allows only once a person has agreed.">
      <Filters
        by={{
          // An id finds its request in whatever state.
          ...(!id && { state: { label: "State", options: [["", "pending"], ...OTHER_STATES] } }),
          id: "Id",
        }}
      />
      {isQueue && !cursor && <ReadyCalls />}
      <QueryView query={approvals}>
        {({ approvals: rows, next }) => (
          <>
            {rows.length === 0 && (
              <EmptyState title={isQueue ? "No call is waiting for approval." : "No request matches."} />
            )}
            {rows.map((approval) => (
              <ApprovalCard key={approval.id} approval={approval} />
            ))}
            <Pager next={next} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
