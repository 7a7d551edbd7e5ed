// Turns sealed events into records. A record depends only on its event and earlier ones, so a repeat is identical.
import { parseJson } from "../../core/json-text.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type RecordEvent, readRecordEvents } from "../../io/postgres/tables/record-events.ts";
import { consoleUrl } from "../connections/ownership.ts";
import { adminRecords, approvalRequestedRecord } from "./admin-records.ts";
import { callRecords } from "./call-records.ts";
import type { AuditRecord, Included, RecordContent } from "./record-format.ts";

export interface RecordOptions {
  include: Included;
  publicUrl: string | undefined;
  /** False leaves out the records of calls, which saves nearly all of the work. */
  withCalls?: boolean;
}

/** 64 bits of an event's digest tell it from another that gets its `seq` after a backup is restored. */
const ID_DIGEST_LENGTH = 16;

function contentsOf(event: RecordEvent, include: Included): RecordContent[] {
  if (event.body === null) return callRecords(event, include);
  if (event.kind === "act") return adminRecords(event, parseJson(event.body));
  if (event.kind === "approval") return [approvalRequestedRecord(event, parseJson(event.body))];
  return event.kind === "system" ? [parseJson(event.body)] : [];
}

/** Whoever can write to the database can add an event that toolgrant never would. It must not stop the records after it. */
function contentsOrWarning(event: RecordEvent, include: Included): RecordContent[] {
  try {
    const contents = contentsOf(event, include);
    if (contents.every((content) => content.type.replace(/\..*/, "") in content)) return contents;
  } catch {
    // It is reported below.
  }
  const admin = { action: "unreadable_event", by: event.subject ?? "", details: { kind: event.kind } };
  return [{ type: "admin.acted", admin }];
}

/** The page of the console at which a person can see more, or act. */
function consolePath({ type, call, approval, tool, connector, expiry, hold }: RecordContent): string {
  if (call) return `/calls/${call.invocationId}`;
  if (approval) return `/approvals/${approval.id}`;
  if (connector) return `/connectors/${connector.name}`;
  if (tool) return "/drift";
  if (hold) return "/holds";
  if (expiry) return expiry.kind === "key" ? "/keys" : "/access";
  return type === "sync.stalled" ? "/" : "/history";
}

function toRecords(event: RecordEvent, { include, publicUrl }: RecordOptions): AuditRecord[] {
  const { seq, at, digest } = event;
  const id = `${seq}-${digest?.slice(0, ID_DIGEST_LENGTH) ?? "unsealed"}`;
  return contentsOrWarning(event, include).map((content, index) => {
    const { type, ...about } = content;
    const url = consoleUrl({ publicUrl }, consolePath(content));
    return { id: index === 0 ? id : `${id}-${index}`, type, at, seq, ...(url && { url }), ...about };
  });
}

/**
 * The records of one page of the events with `after < seq <= through`, oldest first, and the `seq` up to which it has
 * looked. `through` must be sealed, so that no earlier event can still commit.
 */
export async function readRecords(
  db: Queryable,
  range: { after: number; through: number },
  options: RecordOptions,
): Promise<{ records: AuditRecord[]; through: number }> {
  const { include, withCalls = true } = options;
  const events = await readRecordEvents(db, range, {
    withCalls,
    withArguments: include.includes("arguments"),
  });
  return {
    records: events.flatMap((event) => toRecords(event, options)),
    through: events.at(-1)?.seq ?? range.through,
  };
}
