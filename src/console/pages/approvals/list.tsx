import type { ReactNode } from "react";
import { Link } from "wouter";
import type { InputOf } from "../../../sdk/index.ts";
import { Filters } from "../../components/filters.tsx";
import { approvalPath } from "../../components/links.tsx";
import { Card, Page } from "../../components/page.tsx";
import { EmptyState, QueryView } from "../../components/states.tsx";
import { Pager, Table } from "../../components/table.tsx";
import { Code, EscapedText } from "../../components/text.tsx";
import { Timestamp } from "../../components/time.tsx";
import { useOperation } from "../../data/queries.ts";
import { useQueryString } from "../../data/query-string.ts";
import type { Approval } from "./approval.ts";
import {
  ApprovalActions,
  ApprovalBadges,
  ApprovalContent,
  ApprovalDetails,
  describeState,
  ObstacleBanner,
  titleOf,
} from "./request.tsx";

const PAGE_LENGTH = 20;
const OTHER_STATES = ["approved", "rejected", "spent", "expired", "cancelled", "any"];

function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { id, kind, state } = approval;
  const title = (
    <span className="row">
      <Link href={approvalPath(id)}>
        <Code>{titleOf(approval)}</Code>
      </Link>{" "}
      <ApprovalBadges approval={approval} />
    </span>
  );
  return (
    <Card title={title} actions={<ApprovalActions approval={approval} small />}>
      <ObstacleBanner {...approval} />
      {(state === "cancelled" || (kind === "access" && state !== "pending")) && (
        <p className="muted">
          <EscapedText>{describeState(approval)}</EscapedText>
        </p>
      )}
      <div className="columns">
        <ApprovalDetails approval={approval} />
        <ApprovalContent approval={approval} />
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

/** It waits for nobody, but an approver may come here to end some. */
function ActiveAccess(): ReactNode {
  const { data } = useOperation("approvals_list", { kind: "access", state: "approved", limit: PAGE_LENGTH });
  if (!data?.approvals.length) return null;
  return (
    <Card
      title="Active access"
      actions={data.next && <Link href="/approvals?kind=access&state=approved">See all</Link>}
    >
      <Table
        label="Active access"
        rows={data.approvals}
        rowKey={({ id }) => id}
        empty={null}
        columns={{
          Grant: ({ id, grant }) => <Link href={approvalPath(id)}>{grant}</Link>,
          Who: ({ subject }) => subject,
          "Approved by": ({ access }) => access?.approvedBy,
          Until: ({ expiresAt }) => <Timestamp at={expiresAt} />,
          Actions: (approval) => <ApprovalActions approval={approval} small />,
        }}
      />
    </Card>
  );
}

export function ApprovalsPage(): ReactNode {
  const [{ id, kind = "all", state = "pending", cursor }] = useQueryString();
  const input = {
    id,
    kind: id ? "all" : kind,
    state: id || state === "any" ? undefined : state,
    cursor,
    limit: PAGE_LENGTH,
  } as InputOf<"approvals_list">;
  const approvals = useOperation("approvals_list", input, { keepPrevious: true });
  const isQueue = state === "pending" && !id;
  return (
    <Page
      title="Approvals"
      description="Calls, and access for a time, that a Grant allows only once a person has agreed."
    >
      <Filters
        by={{
          // An id finds its request, of whatever kind and state.
          ...(!id && {
            kind: { label: "Kind", options: [["", "any"], "call", "access"] },
            state: { label: "State", options: [["", "pending"], ...OTHER_STATES] },
          }),
          id: "Id",
        }}
      />
      {isQueue && !cursor && kind !== "access" && <ReadyCalls />}
      <QueryView query={approvals}>
        {({ approvals: rows, next }) => (
          <>
            {rows.length === 0 && (
              <EmptyState title={isQueue ? "Nothing is waiting for approval." : "No request matches."} />
            )}
            {rows.map((approval) => (
              <ApprovalCard key={approval.id} approval={approval} />
            ))}
            <Pager next={next} />
          </>
        )}
      </QueryView>
      {isQueue && !cursor && kind !== "call" && <ActiveAccess />}
    </Page>
  );
}
