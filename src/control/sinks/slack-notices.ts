// The notice of each type of record.
import { shortRevision } from "../../core/text/format.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import { type Notice, type Part, step, word } from "./notice.ts";
import { approvalNotice } from "./slack-approvals.ts";
import { inline, plain, time } from "./slack-rich-text.ts";

const CALL_TITLES: Record<Part<"call">["outcome"], string> = {
  denied: "Call refused",
  pending: "Call in flight",
  completed: "Call completed",
  failed: "Call failed",
  unresolved: "Call unresolved",
  resolved: "Call resolved",
  abandoned: "Call abandoned",
};

function callNotice({ type, url }: AuditRecord, call: Part<"call">): Notice {
  const { subject, needsDecision, resolution } = call;
  const tool = call.connector === null ? call.tool : `${call.connector}.${call.tool}`;
  const id = word(call.invocationId);
  const called = inline`${subject} called ${tool}`;
  const notice: Notice = {
    title: CALL_TITLES[call.outcome],
    sentence: call.code === null ? called : inline`${called}: ${call.code}`,
    topic: `${subject} → ${tool}`,
    urgency: type === "call.decided" ? "news" : "routine",
    facts: {
      Cause: call.cause,
      Grant: call.grant,
      "Started by": call.dispatcher,
      Task: call.task,
      "Approved by": call.approvedBy,
      "Decided by": resolution && inline`${resolution.by}, as ${resolution.as}`,
      Reason: resolution?.reason,
    },
    contents: [
      { label: "Recorded arguments", fields: call.arguments, isPartial: call.truncated },
      { label: "Result", fields: call.result },
    ],
    next: step("See the receipt", url, `calls show ${id}`),
    list: step("See the latest", url, `calls list --outcome ${call.outcome}`),
  };
  if (!needsDecision) return notice;
  return {
    ...notice,
    title: "Call needs a decision",
    sentence: inline`${called}, and it may or may not have taken effect`,
    urgency: "action",
    next: step("Find out, and resolve it", url, `calls resolve ${id}`),
  };
}

function toolNotice({ url }: AuditRecord, { connector, name }: Part<"tool">): Notice {
  return {
    title: "Tool quarantined",
    sentence: inline`${`${connector}.${name}`} has changed on its server or is gone, so calls to it are refused`,
    topic: connector,
    urgency: "action",
    next: step("Review the change", url, `review ${word(connector)}`),
    list: step("See what changed", url, "drift"),
  };
}

function connectorNotice({ type, url }: AuditRecord, { name, problem }: Part<"connector">): Notice {
  const isDown = type === "connector.unreachable";
  return {
    title: isDown ? "Connector unreachable" : "Connector recovered",
    sentence: inline`The server of ${name} ${plain(isDown ? "cannot be used" : "answers again")}`,
    topic: name,
    urgency: isDown ? "action" : "news",
    facts: { Problem: problem?.message, Hint: problem?.hint },
    next: step("Check the Connector", url, `check ${word(name)}`),
  };
}

function proposalNotice({ url }: AuditRecord, proposal: Part<"proposal">): Notice {
  const { branch, by, connector, pullRequestUrl } = proposal;
  return {
    title: "Change proposed",
    sentence: inline`${by} pushed the branch ${branch}, which waits to be merged`,
    topic: by,
    urgency: "action",
    facts: { Connector: connector },
    next: step(
      pullRequestUrl ? "Open the pull request" : "See the proposal",
      pullRequestUrl ?? url,
      "history",
    ),
  };
}

/** These stop one team's folder, or one tool of a Grant. The rest of the revision is applied. */
const PARTIAL_CODES = ["folder_stopped", "stale_pin"];

function syncNotice({ type, url }: AuditRecord, sync: Part<"sync">): Notice {
  const revision = sync.revision === null ? plain("the source") : shortRevision(sync.revision);
  if (type === "sync.stalled") {
    const isPartial = PARTIAL_CODES.includes(sync.problem?.code ?? "");
    return {
      title: isPartial ? "Applied in part" : "Sync stalled",
      sentence: isPartial
        ? inline`The controller applied ${revision}, but left some of it out`
        : inline`The controller cannot apply ${revision}`,
      topic: sync.problem?.code ?? "sync",
      urgency: "action",
      facts: { Problem: sync.problem?.message, Hint: sync.problem?.hint },
      next: step("See what is in the way", url, "status"),
    };
  }
  const { created = 0, updated = 0, deleted = 0 } = sync;
  const changes = plain(`${created} added, ${updated} changed, ${deleted} removed`);
  // Without a generation, a stall has ended with nothing to change.
  const isRecovery = sync.generation === undefined;
  return {
    title: isRecovery ? "Sync recovered" : "Manifests applied",
    sentence: isRecovery
      ? inline`What is applied matches ${revision} again`
      : inline`Applied ${revision}: ${changes}`,
    topic: sync.by ?? "sync",
    urgency: "news",
    facts: { By: sync.by },
    next: step("See the history", url, "history"),
  };
}

function expiryNotice({ url }: AuditRecord, { kind, name, subject, expiresAt }: Part<"expiry">): Notice {
  const isKey = kind === "key";
  return {
    title: isKey ? "Key expires soon" : "Grant expires soon",
    sentence: inline`${name} expires ${time(expiresAt)}`,
    topic: subject ?? name,
    urgency: "action",
    facts: { Subject: subject },
    next: isKey
      ? step("Replace it, or let it end", url, "key list")
      : step("Extend it in git, or let it end", url, "status"),
  };
}

function holdNotice({ type, url }: AuditRecord, { target, reason, by }: Part<"hold">): Notice {
  const isPlaced = type === "hold.placed";
  return {
    title: isPlaced ? "Hold placed" : "Hold ended",
    sentence: inline`${by ?? plain("toolgrant")} ${plain(isPlaced ? "revoked" : "ended a hold on")} ${target}`,
    topic: by ?? target,
    urgency: "news",
    facts: { Reason: reason },
    next: step("See the holds", url, "status"),
  };
}

function adminNotice({ url }: AuditRecord, { action, by, details }: Part<"admin">): Notice {
  return {
    title: "Admin event",
    sentence: inline`${by} did ${action}`,
    topic: `${by} → ${action}`,
    urgency: "routine",
    contents: [{ label: "Details", fields: details }],
    next: step("See the history", url, "history"),
  };
}

function testNotice({ url }: AuditRecord, { name, by }: Part<"sink">): Notice {
  return {
    title: "Test message",
    sentence: inline`${by} tested the Sink ${name}, and there is nothing to do`,
    topic: name,
    urgency: "news",
    next: step("See the status", url, "status"),
  };
}

export function noticeOf(record: AuditRecord): Notice {
  if (record.call) return callNotice(record, record.call);
  if (record.approval) return approvalNotice(record, record.approval);
  if (record.tool) return toolNotice(record, record.tool);
  if (record.connector) return connectorNotice(record, record.connector);
  if (record.proposal) return proposalNotice(record, record.proposal);
  if (record.sync) return syncNotice(record, record.sync);
  if (record.expiry) return expiryNotice(record, record.expiry);
  if (record.hold) return holdNotice(record, record.hold);
  if (record.admin) return adminNotice(record, record.admin);
  if (record.sink) return testNotice(record, record.sink);
  throw new Error(`The record ${record.id} lacks the field that its type names.`);
}
