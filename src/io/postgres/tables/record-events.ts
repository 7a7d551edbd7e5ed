// Reads sealed events together with the earlier ones that their records need.
import type { Queryable } from "../database.ts";
import type { StoredReceipt } from "./receipts.ts";

const MAX_PAGE_EVENTS = 2_000;
const MAX_PAGE_BYTES = 2 * 1024 * 1024;

export interface RecordEvent {
  seq: number;
  at: string;
  kind: string;
  subject: string | null;
  /** Null for an event of a call, whose bodies are in `receipt`. */
  body: string | null;
  /** Null if somebody inserted the event among those that were already sealed. */
  digest: string | null;
  /** The call as of this event. Null for an intent, for other events than a call's, and if the intent is pruned. */
  receipt: Omit<StoredReceipt, "seq" | "needsDecision"> | null;
  /** The body of the call's `overdue` event, if there was one by then. */
  overdue: string | null;
  /** For a decision on an approval: the body of the event that requested it, unless that is pruned. */
  requested: string | null;
  /** With `withArguments`, for an event of an approval that is still stored: its `request`. */
  request: string | null;
}

type Row = Omit<RecordEvent, "receipt"> &
  Omit<NonNullable<RecordEvent["receipt"]>, "at" | "subject"> & { calledAt: string | null; caller: string };

function toRecordEvent(row: Row): RecordEvent {
  const { seq, at, kind, subject, body, digest, overdue, requested, request, calledAt, caller, ...call } =
    row;
  const receipt = calledAt === null ? null : { ...call, at: calledAt, subject: caller };
  return { seq, at, kind, subject, body, digest, receipt, overdue, requested, request };
}

/**
 * A page of the events with `after < seq <= through`, oldest first. Intents are left out, and without `withCalls` all
 * events of calls, except one that ends the page. A page may be short, so only an empty one means that there are no more.
 */
export async function readRecordEvents(
  db: Queryable,
  { after, through }: { after: number; through: number },
  { withCalls, withArguments }: { withCalls: boolean; withArguments: boolean },
): Promise<RecordEvent[]> {
  const rows = await db.query<Row>("select * from record_page($1, $2, $3, $4, $5, $6)", [
    after,
    through,
    MAX_PAGE_EVENTS,
    MAX_PAGE_BYTES,
    withCalls,
    withArguments,
  ]);
  return rows.map(toRecordEvent);
}
