// What the pages show of one request for approval: its state in words, its details, and what the reader may do with it.
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { OutputOf } from "../../../sdk/index.ts";
import { ActionButton } from "../../components/dialog.tsx";
import { ReasonField } from "../../components/fields.tsx";
import { qualifiedToolName, ReceiptLink } from "../../components/links.tsx";
import { DescriptionList } from "../../components/page.tsx";
import { keyLabel } from "../../components/sign-ins.tsx";
import { Banner } from "../../components/states.tsx";
import { Code, CodeBlock } from "../../components/text.tsx";
import { RelativeTime } from "../../components/time.tsx";
import { api } from "../../data/api.ts";
import { useOperation } from "../../data/queries.ts";
import { withQuery } from "../../data/query-string.ts";

export type Approval = OutputOf<"approvals_approve">;

/** Somebody is waiting at the screen for this. */
const POLL_INTERVAL_MS = 3_000;

export function useApproval(id: string): UseQueryResult<OutputOf<"approvals_list">> {
  return useOperation("approvals_list", { id }, { pollInterval: POLL_INTERVAL_MS });
}

export const isOpen = ({ state }: Approval): boolean => state === "pending" || state === "approved";

export const describeApprovers = ({ by }: Approval): string =>
  by.map((some) => some.join(" or ")).join(", and also ");

export function describeState(approval: Approval): string {
  const { state, subject, run, decidedBy, reason, may } = approval;
  const because = reason ? ` Reason: ${reason}` : "";
  const ended = run
    ? "The run that asked has ended."
    : "The key or sign-in that asked was revoked, or has expired.";
  return {
    pending: may.approve
      ? `${subject} is waiting for you to approve or reject this call.`
      : `Waiting for ${describeApprovers(approval)} to approve this call. You can leave this page and come back.`,
    approved: `${decidedBy} approved one call, with exactly these arguments, which the caller must now repeat.${because}`,
    rejected: `${decidedBy} rejected this call.${because}`,
    spent: "The approved call has been made. Another call needs another approval.",
    expired: `This request has expired, ${decidedBy ? "approved but unused" : "undecided"}. Calling the tool again makes a new one.`,
    cancelled: `${ended} Calling the tool again makes a new request.`,
  }[state];
}

interface ActionsProps {
  approval: Approval;
  /** For a card's header. */
  small?: boolean;
}

/** The dialog repeats the call's arguments, because the list behind it may have changed since the click. */
function DecisionButton({ approval, small, verb }: ActionsProps & { verb: "Approve" | "Reject" }): ReactNode {
  const approves = verb === "Approve";
  const decide = approves ? api.approvalsApprove : api.approvalsReject;
  return (
    <ActionButton
      label={verb}
      variant={small ? "small" : approves ? "primary" : undefined}
      danger={!approves}
      title={`${verb} ${qualifiedToolName(approval)} for ${approval.subject}`}
      confirm={verb}
      run={({ reason }) => decide({ id: approval.id, reason }).then(({ state }) => `The call is ${state}.`)}
    >
      <p>
        {approves
          ? "The caller may then make one call, with exactly these arguments."
          : "The call is not made, and cannot be asked for again for an hour."}
      </p>
      <CodeBlock value={approval.arguments} />
      <ReasonField optional />
    </ActionButton>
  );
}

export function ApprovalActions(props: ActionsProps): ReactNode {
  const { id, state, invocationId, obstacle, may } = props.approval;
  return (
    <>
      {state === "pending" && !may.approve && !obstacle && (
        <small>Somebody else must approve this call.</small>
      )}
      {may.reject && <DecisionButton {...props} verb="Reject" />}
      {may.approve && <DecisionButton {...props} verb="Approve" />}
      {may.call && (
        <Link
          className={`button primary${props.small ? " small" : ""}`}
          href={withQuery("/playground", { approval: id })}
        >
          Make the call
        </Link>
      )}
      {invocationId && <ReceiptLink id={invocationId} />}
    </>
  );
}

export function ObstacleBanner({ obstacle }: Approval): ReactNode {
  return obstacle && <Banner tone="warn">{`This call cannot be made or approved now. ${obstacle}`}</Banner>;
}

export function ApprovalDetails({ approval }: { approval: Approval }): ReactNode {
  const { id, subject, dispatcher, run, keyId, decidedBy, decidedAt } = approval;
  return (
    <DescriptionList
      items={{
        Caller: subject === dispatcher ? subject : `${subject}, started by ${dispatcher}`,
        Run: run && <Code>{run}</Code>,
        [keyLabel(approval)]: keyId && <Code>{keyId}</Code>,
        Task: [approval.project, approval.task].filter(Boolean).join(" / "),
        Repository: approval.repository,
        Grant: approval.grant,
        Approvers: describeApprovers(approval),
        Asked: <RelativeTime at={approval.requestedAt} />,
        Expires: isOpen(approval) && <RelativeTime at={approval.expiresAt} />,
        Decided: decidedAt && <RelativeTime at={decidedAt} />,
        "Decided by": decidedBy,
        Reason: approval.reason,
        Id: <Code>{id}</Code>,
      }}
    />
  );
}
