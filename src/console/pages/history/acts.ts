// Words for the administrative acts in the history.
import { objectOrEmpty, ownValue } from "../../../core/json.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { shortened } from "../../../core/text/format.ts";

/** The acts whose names do not say what happened. */
const ACT_LABELS: Record<string, string> = {
  revoke: "Placed a hold",
  restore: "Ended a hold",
  disable: "Held a Connector",
  key_create: "Made a key",
  key_revoke: "Revoked a key or a sign-in",
  approvals_request: "Asked for access",
  approvals_cancel: "Cancelled access on request",
  approvals_approve: "Approved a call",
  approvals_reject: "Rejected a call",
  run_start: "Started a run",
  run_finish: "Finished a run",
  campaign_start: "Started a campaign",
  sign_in: "Signed in",
  sign_in_end: "A sign-in ended",
  sign_in_replay: "Refused an old refresh token",
  refuse_revision: "Refused a commit",
  count_refusals: "Counted refusals without receipts",
  store_credential: "Stored a secret",
  activate_credential: "Began to use a secret",
  store_connection: "Connected their account",
  my_connection_end: "Disconnected their account",
  connection_end: "Ended somebody's connection",
  end_connections: "Ended a Connector's connections",
  heal: "Undid edits in the database",
  suspend: "Suspended syncing",
  resume: "Resumed syncing",
  connector_test: "Tested a connection",
  connector_propose: "Prepared a proposal",
  sink_test: "Sent a Sink a test",
  audit_prune: "Pruned the audit trail",
  discover_external_mcp: "Discovered tools",
  provider_connect: "Asked to connect a provider",
  provider_disconnect: "Asked to disconnect a provider",
};

const MAX_SUMMARY_LENGTH = 80;

/** One operation may record several acts, such as a hold and then a proposal. Their details tell them apart. */
export function describeAct(action: string, details: object): string | undefined {
  const { dryRun, branch, held, kind, approvedBy } = objectOrEmpty(details);
  if (dryRun) return "Previewed a proposal";
  if (branch) return "Proposed a change";
  if (kind === "access" && action === "approvals_approve") return "Approved access";
  if (kind === "access" && action === "approvals_reject")
    return approvedBy ? "Ended access early" : "Rejected a request for access";
  return ownValue(ACT_LABELS, action) ?? (Array.isArray(held) ? ACT_LABELS.revoke : undefined);
}

/** The first few details that a person can read, which leaves out digests. */
export function summariseDetails(details: object): string {
  const { kind, subject, grant, for: time, reason } = objectOrEmpty(details);
  const words = (kind === "access" ? [subject, grant, time, reason] : Object.values(details)).filter(
    (value) => typeof value === "string" && !/^(sha256:)?[0-9a-f]{40,}$/.test(value),
  );
  return escapeLine(shortened(words.slice(0, 3).join(" · "), MAX_SUMMARY_LENGTH)) || "Show";
}
