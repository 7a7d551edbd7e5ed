import type { ReactNode } from "react";
import type { InputOf, OutputOf } from "../../sdk/index.ts";
import { Badge } from "../components/badge.tsx";
import { ActionButton } from "../components/dialog.tsx";
import { ReasonField } from "../components/fields.tsx";
import { Filters } from "../components/filters.tsx";
import { qualifiedToolName, ReceiptLink } from "../components/links.tsx";
import { Card, DescriptionList, Page } from "../components/page.tsx";
import { EmptyState, QueryView } from "../components/states.tsx";
import { Pager } from "../components/table.tsx";
import { Code, CodeBlock } from "../components/text.tsx";
import { RelativeTime } from "../components/time.tsx";
import { api } from "../data/api.ts";
import { useCurrentUser, useOperation } from "../data/queries.ts";
import { useQueryString } from "../data/query-string.ts";

type Approval = OutputOf<"approvals_approve">;

/** The dialog repeats the call's arguments, because the list behind it may have changed since the click. */
function DecisionButton({ approval, verb }: { approval: Approval; verb: "Approve" | "Reject" }): ReactNode {
  const approves = verb === "Approve";
  const decide = approves ? api.approvalsApprove : api.approvalsReject;
  return (
    <ActionButton
      label={verb}
      variant="small"
      danger={!approves}
      title={`${verb} ${qualifiedToolName(approval)} for ${approval.subject}`}
      confirm={verb}
      run={({ reason }) => decide({ id: approval.id, reason }).then(({ state }) => `The call is ${state}.`)}
    >
      {approves && <p>The caller may then make one call, with exactly these arguments.</p>}
      <CodeBlock value={approval.arguments} />
      <ReasonField optional />
    </ActionButton>
  );
}

function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { state, subject, dispatcher, decidedBy, invocationId } = approval;
  const isOwn = [subject, dispatcher].includes(useCurrentUser().data?.subject ?? "");
  const isOpen = state === "pending" || state === "approved";
  const actions = (
    <>
      {isOwn && state === "pending" && <small>Somebody else must approve your own call.</small>}
      {isOpen && !isOwn && <DecisionButton approval={approval} verb="Reject" />}
      {state === "pending" && !isOwn && <DecisionButton approval={approval} verb="Approve" />}
      {invocationId && <ReceiptLink id={invocationId} />}
    </>
  );
  const title = (
    <span className="row">
      <Code>{qualifiedToolName(approval)}</Code> <Badge>{approval.effect}</Badge> <Badge>{state}</Badge>
    </span>
  );
  return (
    <Card title={title} actions={actions}>
      <div className="columns">
        <DescriptionList
          items={{
            Caller: subject === dispatcher ? subject : `${subject}, started by ${dispatcher}`,
            Task: [approval.project, approval.task].filter(Boolean).join(" / "),
            Grant: approval.grant,
            Approvers: approval.by.map((some) => some.join(" or ")).join("; and "),
            Asked: <RelativeTime at={approval.requestedAt} />,
            Expires: isOpen && <RelativeTime at={approval.expiresAt} />,
            "Decided by": decidedBy,
            Reason: approval.reason,
            Id: <Code>{approval.id}</Code>,
          }}
        />
        <CodeBlock value={approval.arguments} />
      </div>
    </Card>
  );
}

export function ApprovalsPage(): ReactNode {
  const [{ state = "pending", cursor }] = useQueryString();
  const input = {
    state: state === "any" ? undefined : state,
    cursor,
    limit: 20,
  } as InputOf<"approvals_list">;
  const approvals = useOperation("approvals_list", input, { keepPrevious: true });
  return (
    <Page title="Approvals" description="Calls that a Grant allows only once a person has agreed.">
      <Filters
        by={{
          state: {
            label: "State",
            options: [["", "pending"], "approved", "rejected", "spent", "expired", "any"],
          },
        }}
      />
      <QueryView query={approvals}>
        {({ approvals: rows, next }) => (
          <>
            {rows.length === 0 && (
              <EmptyState
                title={state === "pending" ? "No call is waiting for approval." : "No request matches."}
              />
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
