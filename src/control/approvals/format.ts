import Type, { type Static } from "typebox";
import type { JsonObject } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import type { StoredApproval } from "../../io/postgres/tables/approvals.ts";

/** How long a request waits for a decision. The decision is then valid for the same time again. */
export const APPROVAL_LIFETIME = 3_600_000;

const text = orNull(Type.String());

const ApprovalRequestSchema = closedObject({
  connector: Type.String(),
  tool: Type.String(),
  toolDigest: Type.String(),
  effect: Type.Enum(["read", "write"]),
  arguments: Type.Unsafe<JsonObject>({ type: "object", description: "Whole, as they would be sent." }),
  grant: Type.String(),
  by: Type.Array(Type.Array(Type.String()), {
    description: "Groups and subjects. The approver must be in each list: a run can need several Grants.",
  }),
  project: text,
  repository: text,
  task: text,
});
export type ApprovalRequest = Static<typeof ApprovalRequestSchema>;

export const ApprovalStateSchema = Type.Enum(
  ["pending", "approved", "rejected", "spent", "expired", "cancelled"],
  {
    description: "cancelled: the key or the run that asked has ended.",
  },
);

export const ApprovalSchema = closedObject({
  id: Type.String(),
  state: ApprovalStateSchema,
  subject: Type.String(),
  dispatcher: Type.String(),
  run: text,
  keyId: orNull(Type.String({ description: "The API key that asked, or that started the run." })),
  ...ApprovalRequestSchema.properties,
  requestedAt: Type.String(),
  expiresAt: Type.String(),
  decidedBy: text,
  decidedAt: text,
  reason: text,
  invocationId: orNull(Type.String({ description: "The call that spent it." })),
  obstacle: orNull(
    Type.String({ description: "Why the call of an open request cannot be made or approved at present." }),
  ),
  may: closedObject(
    { approve: Type.Boolean(), reject: Type.Boolean(), call: Type.Boolean() },
    { description: "What you can do with it now. call: it is approved, and yours to spend." },
  ),
});
export type Approval = Static<typeof ApprovalSchema>;

/** What is stored of an approval. The rest depends on live state, and on who asks. */
export type ApprovalRecord = Omit<Approval, "obstacle" | "may">;

export function toApprovalRecord({
  id,
  state,
  subject,
  dispatcher,
  run,
  ...stored
}: StoredApproval): ApprovalRecord {
  const { seq: _seq, request, ...decision } = stored;
  return { id, state, subject, dispatcher, run, ...(parseJson(request) as ApprovalRequest), ...decision };
}

export function isOpen({ state }: Pick<Approval, "state">): boolean {
  return state === "pending" || state === "approved";
}
