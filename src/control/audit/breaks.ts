// Diagnoses a break in the audit chain: whether an event was edited, removed, inserted or moved.
import Type, { type Static } from "typebox";
import { quoted } from "../../core/text/escape.ts";
import { closedObject } from "../../core/typebox.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  type ChainLink,
  findSealAfter,
  findSealByDigest,
  type Seal,
  type TrailRow,
} from "../../io/postgres/tables/chain.ts";
import { eventDigest, trailPages } from "./links.ts";

export const ChainBreakSchema = closedObject({
  type: Type.Enum([
    ...(["edited", "removed", "inserted", "reordered", "unlinked", "checkpoint"] as const),
    ...(["rewritten", "cut", "pruned"] as const),
  ]),
  seq: Type.Integer({ description: "The first event that is affected." }),
  message: Type.String(),
});
export type ChainBreak = Static<typeof ChainBreakSchema>;

function describeEvent({ seq, event: { kind, invocation, at } }: TrailRow): string {
  const about = [kind, invocation, at].filter((part) => typeof part === "string");
  return `Event ${seq} (${quoted(about.join(" ")).slice(1, -1)})`;
}

async function findMovedLater(db: Queryable, { seq, digest }: Seal): Promise<ChainBreak | undefined> {
  for await (const page of trailPages(db, seq, Number.MAX_SAFE_INTEGER)) {
    const moved = page.find((row) => row.digest !== digest && eventDigest(row) === digest);
    if (moved)
      return { type: "reordered", seq, message: `Event ${seq} was moved: it is now number ${moved.seq}.` };
  }
  return undefined;
}

/**
 * Call this when the trail has no event between `previous` and `seq`. If there is a seal in that gap, its event was
 * removed or moved, and this says which.
 */
export async function findMissingEvent(
  db: Queryable,
  previous: ChainLink,
  seq: number,
): Promise<ChainBreak | undefined> {
  const seal = await findSealAfter(db, previous.seq);
  if (seal === undefined || seal.seq >= seq) return undefined;
  const message = `Event ${seal.seq} was removed.`;
  return (await findMovedLater(db, seal)) ?? { type: "removed", seq: seal.seq, message };
}

/** Diagnoses an event that has no seal although later events do. It was either moved there or inserted. */
export async function diagnoseUnsealedEvent(db: Queryable, row: TrailRow): Promise<ChainBreak> {
  const { seq } = row;
  const seal = await findSealByDigest(db, eventDigest(row));
  if (seal && (await trailPages(db, seal.seq - 1, seal.seq).next()).done) {
    return {
      type: "reordered",
      seq,
      message: `${describeEvent(row)} was moved: it was sealed as number ${seal.seq}.`,
    };
  }
  return {
    type: "inserted",
    seq,
    message: `${describeEvent(row)} was inserted after later events had been sealed.`,
  };
}

/** Diagnoses `row`, the first event that does not match its seal. `previous` is the last link that does. */
export async function diagnoseBreak(db: Queryable, previous: ChainLink, row: TrailRow): Promise<ChainBreak> {
  const { seq, digest, hash } = row;
  const missing = await findMissingEvent(db, previous, seq);
  if (missing) return missing;
  if (digest === null || hash === null) return diagnoseUnsealedEvent(db, row);
  if (digest !== eventDigest(row)) {
    const message = `${describeEvent(row)} was edited after it had been sealed.`;
    return (await findMovedLater(db, { seq, digest, hash })) ?? { type: "edited", seq, message };
  }
  return {
    type: "unlinked",
    seq,
    message: `${describeEvent(row)} does not follow number ${previous.seq}: seals were removed, moved or changed there too.`,
  };
}
