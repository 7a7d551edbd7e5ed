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
}

interface AdminEvent {
  action: string;
  details: Details & JsonObject;
}

type ApprovalStatus = Pick<NonNullable<RecordContent["approval"]>, "state" | "decidedBy" | "reason">;

function approvalOf(
  { at, request }: RecordEvent,
  requested: RequestedApproval,
  status: ApprovalStatus,
): RecordContent["approval"] {
  const expiresAt = new Date(Date.parse(at) + APPROVAL_LIFETIME).toISOString();
  const stored: ApprovalRequest | undefined = request === null ? undefined : parseJson(request);
  return { ...requested, ...status, expiresAt, ...(stored && { arguments: stored.arguments }) };
}

export function approvalRequestedRecord(event: RecordEvent, requested: RequestedApproval): RecordContent {
  const status = { state: "pending", decidedBy: null, reason: null } as const;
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
    case "approvals_approve":
    case "approvals_reject": {
      if (event.requested === null) return acted;
      const state = action === "approvals_approve" ? "approved" : "rejected";
      const approval = approvalOf(event, parseJson(event.requested), { state, decidedBy: by, reason });
      return [{ type: "approval.decided", approval }];
    }
    default:
      // Any operation that proposes a change records what it `changed`, and before that what it `held`.
      return branch && details.changed
        ? [{ type: "proposal.opened", proposal: { branch, by, connector, pullRequestUrl } }]
        : orActed(holdsPlaced(by, held, details));
  }
}
