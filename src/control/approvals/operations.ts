import Type from "typebox";
import { digestOf } from "../../core/digest.ts";
import { nameSchema } from "../../core/manifest/kinds/common.ts";
import { closedObject } from "../../core/typebox.ts";
import { readAccessRequests } from "../../io/postgres/tables/access-requests.ts";
import { readApprovals } from "../../io/postgres/tables/approvals.ts";
import { defineOperation, type OperationContext } from "../operations/define.ts";
import { duration, Reason, textLine } from "../operations/fields.ts";
import { NextCursor, paginateRows, ROW_PAGING } from "../operations/paging.ts";
import { requestOwnerOf } from "./approved.ts";
import { type ApprovalDecision, decideApproval } from "./decide.ts";
import { approvalDescriber } from "./describe.ts";
import { type Approval, ApprovalSchema, ApprovalStateSchema } from "./format.ts";
import { requestAccess } from "./request-access.ts";
import { approverPrincipals } from "./rights.ts";

const DecisionInput = closedObject({ id: textLine(63), reason: Type.Optional(Reason) });

const approvalsList = defineOperation({
  name: "approvals_list",
  summary:
    "List requests for approval, newest first: all for an administrator, else yours to decide or await.",
  who: "caller",
  route: "GET /approvals",
  input: closedObject({
    id: Type.Optional(textLine(63, "Only this request.")),
    kind: Type.Optional(
      Type.Enum(["call", "access", "all"], { description: "Default call, or with an id, all." }),
    ),
    state: Type.Optional(ApprovalStateSchema),
    mine: Type.Optional(
      Type.Boolean({ description: "Only yours to decide or await, even if you are an administrator." }),
    ),
    ...ROW_PAGING,
    // The maximum is lower than for other lists, since each approval may hold large arguments.
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 200, description: "Default 50." })),
  }),
  output: closedObject({ approvals: Type.Array(ApprovalSchema), next: NextCursor }),
  async run({ control, actor }, { id, kind = id === undefined ? "call" : "all", state, mine, ...page }) {
    const { db } = control;
    const { subject, repository } = actor;
    const principals = actor.admin && !mine ? undefined : approverPrincipals(actor);
    const { rows, next } = await paginateRows(page, async (range) => {
      const filter = { id, state, principals, ...range };
      const calls = kind === "access" ? [] : await readApprovals(db, { ...filter, subject, repository });
      const access =
        kind === "call" ? [] : await readAccessRequests(db, { ...filter, owner: requestOwnerOf(actor) });
      return [...calls, ...access].sort((a, b) => b.seq - a.seq);
    });
    const describe = await approvalDescriber(db, await control.states.current(), actor, rows);
    return { approvals: rows.map(describe), next };
  },
});

const approvalsRequest = defineOperation({
  name: "approvals_request",
  summary:
    "Ask for the tools of a Grant with onRequest, for a time. If you have asked already, it gives that request.",
  who: "caller",
  route: "POST /approvals",
  inPerson: true,
  input: closedObject({
    grant: nameSchema("The Grant's name."),
    for: Type.Optional(
      duration("From when it is approved. Default 1h, or the Grant's longest if that is less."),
    ),
    reason: textLine(1_000, "Why, for whoever decides."),
  }),
  output: ApprovalSchema,
  async run(context, input) {
    const { control, actor } = context;
    const stored = await requestAccess(context, input);
    return (await approvalDescriber(control.db, await control.states.current(), actor, [stored]))(stored);
  },
});

function decisionDetails({ kind, subject, access, ...approval }: Approval): object {
  const { run, connector, tool, toolDigest, grant, expiresAt } = approval;
  return access
    ? { kind, subject, grant, for: access.for, expiresAt, approvedBy: access.approvedBy }
    : { subject, run, connector, tool, toolDigest, argumentDigest: digestOf(approval.arguments) };
}

async function decideAndAudit(
  { control, actor, audited }: OperationContext,
  decision: ApprovalDecision,
): Promise<Approval> {
  const live = await control.states.current();
  return audited(
    (tx) => decideApproval(tx, live, actor, decision, control.states.expectedTime()),
    decisionDetails,
  );
}

const approvalsApprove = defineOperation({
  name: "approvals_approve",
  summary: "Let a caller make the one call that it asked for, or start the time of its access.",
  who: "caller",
  route: "POST /approvals/{id}/approve",
  inPerson: true,
  input: DecisionInput,
  output: ApprovalSchema,
  run: (context, decision) => decideAndAudit(context, { ...decision, approves: true }),
});

const approvalsReject = defineOperation({
  name: "approvals_reject",
  summary: "Refuse a request, take back an approval that is not spent yet, or end access early.",
  who: "caller",
  route: "POST /approvals/{id}/reject",
  input: DecisionInput,
  output: ApprovalSchema,
  run: (context, decision) => decideAndAudit(context, { ...decision, approves: false }),
});

export const APPROVAL_OPERATIONS = [
  approvalsList,
  approvalsRequest,
  approvalsApprove,
  approvalsReject,
] as const;
