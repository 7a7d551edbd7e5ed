import Type from "typebox";
import { digestOf } from "../../core/digest.ts";
import { closedObject } from "../../core/typebox.ts";
import { readApprovals } from "../../io/postgres/tables/approvals.ts";
import { defineOperation, type OperationContext } from "../operations/define.ts";
import { Reason, textLine } from "../operations/fields.ts";
import { NextCursor, paginateRows, ROW_PAGING } from "../operations/paging.ts";
import { type ApprovalDecision, decideApproval } from "./decide.ts";
import { approvalDescriber } from "./describe.ts";
import { type Approval, ApprovalSchema, ApprovalStateSchema } from "./format.ts";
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
    state: Type.Optional(ApprovalStateSchema),
    mine: Type.Optional(
      Type.Boolean({ description: "Only yours to decide or await, even if you are an administrator." }),
    ),
    ...ROW_PAGING,
    // The maximum is lower than for other lists, since each approval may hold large arguments.
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 200, description: "Default 50." })),
  }),
  output: closedObject({ approvals: Type.Array(ApprovalSchema), next: NextCursor }),
  async run({ control, actor }, { id, state, mine, ...page }) {
    const visible = {
      subject: actor.subject,
      repository: actor.repository,
      principals: actor.admin && !mine ? undefined : approverPrincipals(actor),
    };
    const { rows, next } = await paginateRows(page, (range) =>
      readApprovals(control.db, { id, state, ...visible, ...range }),
    );
    const describe = await approvalDescriber(control.db, await control.states.current(), actor, rows);
    return { approvals: rows.map(describe), next };
  },
});

async function decideAndAudit(
  { control, actor, audited }: OperationContext,
  decision: ApprovalDecision,
): Promise<Approval> {
  const live = await control.states.current();
  return audited(
    (tx) => decideApproval(tx, live, actor, decision),
    ({ subject, run, connector, tool, toolDigest, arguments: args }) => {
      return { subject, run, connector, tool, toolDigest, argumentDigest: digestOf(args) };
    },
  );
}

const approvalsApprove = defineOperation({
  name: "approvals_approve",
  summary: "Let a caller make one call, with exactly the arguments that it asked for.",
  who: "caller",
  route: "POST /approvals/{id}/approve",
  inPerson: true,
  input: DecisionInput,
  output: ApprovalSchema,
  run: (context, decision) => decideAndAudit(context, { ...decision, approves: true }),
});

const approvalsReject = defineOperation({
  name: "approvals_reject",
  summary: "Refuse a request, or take back an approval that is not spent yet.",
  who: "caller",
  route: "POST /approvals/{id}/reject",
  input: DecisionInput,
  output: ApprovalSchema,
  run: (context, decision) => decideAndAudit(context, { ...decision, approves: false }),
});

export const APPROVAL_OPERATIONS = [approvalsList, approvalsApprove, approvalsReject] as const;
