import Type, { type Static } from "typebox";
import { Fault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { findSealBefore, readChain, readTrailPage } from "../../io/postgres/tables/chain.ts";
import { firstEventSince } from "../../io/postgres/tables/retention.ts";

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
 * The range to export. It ends at the last sealed event, so that an export which continues from this one cannot
 * miss an event that commits late.
 */
export async function exportRange(db: Queryable, since?: string, after?: number): Promise<EventRange> {
  const { checkpoint, head } = await readChain(db);
  const older = since === undefined ? 0 : ((await firstEventSince(db, since)) ?? head.seq + 1) - 1;
  const start = after ?? checkpoint.seq;
  return { after: Math.max(start, older), through: head.seq };
}

/**
 * One page of the range, ending before the first event whose time is `before` or later. Times choose only where an
 * export starts and ends. No event in between is filtered out, so an auditor can recompute the chain.
 */
export async function exportPage(
  tx: Queryable,
  { after, through }: EventRange,
  before: string | undefined,
): Promise<{ events: ExportedEvent[]; next: EventRange | undefined }> {
  const { checkpoint } = await readChain(tx);
  if (after < checkpoint.seq) {
    throw new Fault(
      "pruned",
      `The events after ${after} cannot all be exported: those up to ${checkpoint.seq} have been pruned.`,
      `Export what is left with --after ${checkpoint.seq}.`,
    );
  }
  const end = before === undefined ? Infinity : Date.parse(before);
  const events: ExportedEvent[] = [];
  let previous = ((await findSealBefore(tx, after + 1)) ?? checkpoint).hash;
  for (const { seq, hash, event } of await readTrailPage(tx, after, through)) {
    if (Date.parse(String(event.at)) >= end) return { events, next: undefined };
    events.push({ seq, previous, hash, event });
    previous = hash ?? previous;
  }
  const last = events.at(-1)?.seq ?? through;
  return { events, next: last < through ? { after: last, through } : undefined };
}
