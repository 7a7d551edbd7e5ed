// The records of admin events and of requests for approval. An admin event that has no more specific type gives
// `admin.acted`.
import type { JsonObject } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import type { RecordEvent } from "../../io/postgres/tables/record-events.ts";
import { APPROVAL_LIFETIME, type ApprovalRequest } from "../approvals/format.ts";
import type { RequestedApproval } from "../approvals/request.ts";
import type { RecordContent } from "./record-format.ts";

/** The details that records are made from. Each action has only some, and earlier releases wrote fewer. */
interface Details {
  reason?: string;
  target?: string;
  held?: string[];
  alreadyHeld?: string[];
  ended?: unknown[];
  branch?: string | null;
  changed?: string[];
  connector?: string;
  pullRequestUrl?: string;
  calls?: number;
  revision?: string | null;
  generation?: string;
  created?: number;
  updated?: number;
  deleted?: number;
  expiresAt?: string;
  approvedBy?: string | null;
}

interface AdminEvent {
  action: string;
  details: Details & JsonObject;
}

type RecordedApproval = NonNullable<RecordContent["approval"]>;
type ApprovalStatus = Pick<RecordedApproval, "state" | "decidedBy" | "reason"> &
  Pick<Details, "expiresAt" | "approvedBy">;

const DECIDED_STATES = {
  approvals_approve: "approved",
  approvals_reject: "rejected",
  approvals_cancel: "cancelled",
} as const;

function approvalOf(
  { at, request }: RecordEvent,
  { access, ...requested }: RequestedApproval,
  { expiresAt, approvedBy = null, ...status }: ApprovalStatus,
): RecordedApproval {
  if (access)
    return {
      ...requested,
      ...status,
      kind: "access",
      expiresAt: expiresAt ?? at,
      access: { ...access, approvedBy },
    };
  const stored: ApprovalRequest | undefined = request === null ? undefined : parseJson(request);
  return {
    ...requested,
    ...status,
    kind: "call",
    expiresAt: new Date(Date.parse(at) + APPROVAL_LIFETIME).toISOString(),
    ...(stored && { arguments: stored.arguments }),
  };
}

export function approvalRequestedRecord(event: RecordEvent, requested: RequestedApproval): RecordContent {
  const status = { state: "pending", decidedBy: null, reason: null, expiresAt: requested.expiresAt } as const;
  return { type: "approval.requested", approval: approvalOf(event, requested, status) };
}

function holdsPlaced(by: string, targets: string[], { alreadyHeld, reason }: Details): RecordContent[] {
  const unchanged = new Set(alreadyHeld);
  return targets
    .filter((target) => !unchanged.has(target))
    .map((target) => ({ type: "hold.placed", hold: { target, reason: reason ?? null, by } }));
}

export function adminRecords(event: RecordEvent, { action, details }: AdminEvent): RecordContent[] {
  const by = event.subject ?? "";
  const { target = "", reason = null, held = [], branch, connector = null, pullRequestUrl = null } = details;
  const acted: RecordContent[] = [{ type: "admin.acted", admin: { action, by, details } }];
  const orActed = (records: RecordContent[]): RecordContent[] => (records.length > 0 ? records : acted);

  switch (action) {
    case "apply": {
      const { revision = null, generation, created, updated, deleted } = details;
      return [{ type: "sync.applied", sync: { revision, by, generation, created, updated, deleted } }];
    }
    case "refuse_revision":
      // The stall and each hold have a system event.
      return [];
    case "revoke":
      return orActed(holdsPlaced(by, [target], details));
    case "disable":
      return details.clearSecret
        ? [...holdsPlaced(by, held, details), ...acted]
        : orActed(holdsPlaced(by, held, details));
    case "restore":
      return (details.ended ?? [target]).map(() => ({ type: "hold.ended", hold: { target, reason, by } }));
    case "calls_resolve":
    case "calls_abandon":
      // Each call that it decided has a resolution.
      return details.calls === 0 ? acted : [];
    case "approvals_request":
      // The request has an event of its own.
      return [];
    case "approvals_approve":
    case "approvals_reject":
    case "approvals_cancel": {
      if (event.requested === null) return acted;
      const state = DECIDED_STATES[action];
      const approvedBy = state === "approved" ? by : details.approvedBy;
      const status = { state, decidedBy: by, reason, expiresAt: details.expiresAt, approvedBy };
      return [{ type: "approval.decided", approval: approvalOf(event, parseJson(event.requested), status) }];
    }
    default:
      // Any operation that proposes a change records what it `changed`, and before that what it `held`.
      return branch && details.changed
        ? [{ type: "proposal.opened", proposal: { branch, by, connector, pullRequestUrl } }]
        : orActed(holdsPlaced(by, held, details));
  }
}
