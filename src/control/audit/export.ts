import Type, { type Static } from "typebox";
import { Fault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type ChainLink, findSealBefore, readChain, readTrailPage } from "../../io/postgres/tables/chain.ts";
import { firstEventSince } from "../../io/postgres/tables/retention.ts";
import type { AuditRecord } from "./record-format.ts";
import { type RecordOptions, readRecords } from "./records.ts";
import { sealIfPermitted } from "./seal.ts";

export const ExportedEventSchema = closedObject({
  seq: Type.Integer(),
  previous: Type.String({ description: "The hash of the event before it." }),
  hash: orNull(Type.String({ description: "Nothing for an event that was inserted behind the head." })),
  event: Type.Unsafe<JsonObject>({ type: "object", description: "Its columns, less those that are null." }),
});
export type ExportedEvent = Static<typeof ExportedEventSchema>;

/** The events whose `seq` is above `after`, up to and including `through`. */
interface EventRange {
  after: number;
  through: number;
}

/**
 * The range to export, or the rest of it after `cursor`. It ends at the last sealed event, so that an export which
 * continues from this one cannot miss an event that commits late.
 */
export async function exportRange(
  db: Queryable,
  { since, after, cursor }: { since?: string; after?: number; cursor?: string },
): Promise<EventRange> {
  if (cursor !== undefined) {
    const [from = 0, through = 0] = cursor.split("-").map(Number);
    return { after: from, through: Math.min(through, (await readChain(db)).head.seq) };
  }
  await sealIfPermitted(db);
  const { checkpoint, head } = await readChain(db);
  const older = since === undefined ? 0 : ((await firstEventSince(db, since)) ?? head.seq + 1) - 1;
  const start = after ?? checkpoint.seq;
  return { after: Math.max(start, older), through: head.seq };
}

/** The `cursor` of what is left of the range after the event `last`. */
function cursorAfter(last: number, { through }: EventRange): string | null {
  return last < through ? `${last}-${through}` : null;
}

/** Returns the checkpoint. Throws if it lies within the range. */
async function requireUnpruned(tx: Queryable, { after }: EventRange): Promise<ChainLink> {
  const { checkpoint } = await readChain(tx);
  if (after >= checkpoint.seq) return checkpoint;
  throw new Fault(
    "pruned",
    `The events after ${after} cannot all be exported: those up to ${checkpoint.seq} have been pruned.`,
    `Export what is left with --after ${checkpoint.seq}.`,
  );
}

/**
 * One page of the range, ending before the first event whose time is `before` or later. Times choose only where an
 * export starts and ends. No event in between is filtered out, so an auditor can recompute the chain.
 */
export async function exportPage(
  tx: Queryable,
  range: EventRange,
  before: string | undefined,
): Promise<{ events: ExportedEvent[]; next: string | null }> {
  const { after, through } = range;
  const checkpoint = await requireUnpruned(tx, range);
  const end = before === undefined ? Infinity : Date.parse(before);
  const events: ExportedEvent[] = [];
  let previous = ((await findSealBefore(tx, after + 1)) ?? checkpoint).hash;
  for (const { seq, hash, event } of await readTrailPage(tx, after, through)) {
    if (Date.parse(String(event.at)) >= end) return { events, next: null };
    events.push({ seq, previous, hash, event });
    previous = hash ?? previous;
  }
  return { events, next: cursorAfter(events.at(-1)?.seq ?? through, range) };
}

/** The same for records. `through` is the last event that the page covers. */
export async function exportRecordsPage(
  tx: Queryable,
  range: EventRange,
  before: string | undefined,
  options: RecordOptions,
): Promise<{ records: AuditRecord[]; through: number; next: string | null }> {
  await requireUnpruned(tx, range);
  const { records, through } = await readRecords(tx, range, options);
  const end = before === undefined ? Infinity : Date.parse(before);
  const late = records.find(({ at }) => Date.parse(at) >= end);
  if (late === undefined) return { records, through, next: cursorAfter(through, range) };
  return { records: records.slice(0, records.indexOf(late)), through: late.seq - 1, next: null };
}
