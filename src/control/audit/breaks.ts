// Says what happened at the place where the chain stops matching.

// Says what happened at the place where the chain stops matching.
import Type, { type Static } from "typebox";
import { closedObject } from "../../core/shape.ts";
import { quoted } from "../../core/text/inert.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  type Link,
  type Seal,
  sealAfter,
  sealWithDigest,
  type TrailRow,
} from "../../io/postgres/tables/chain.ts";
import { eventDigest, trailPages } from "./links.ts";

export const BreakSchema = closedObject({
  type: Type.Enum([
    ...(["edited", "removed", "inserted", "reordered", "unlinked", "checkpoint"] as const),
    ...(["rewritten", "cut", "pruned"] as const),
  ]),
  seq: Type.Integer({ description: "The first event that is affected." }),
  message: Type.String(),
});
export type Break = Static<typeof BreakSchema>;

function named({ seq, event: { kind, invocation, at } }: TrailRow): string {
  const about = [kind, invocation, at].filter((part) => typeof part === "string");
  return `Event ${seq} (${quoted(about.join(" ")).slice(1, -1)})`;
}

async function movedLater(db: Queryable, { seq, digest }: Seal): Promise<Break | undefined> {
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
export async function missingBetween(db: Queryable, previous: Link, seq: number): Promise<Break | undefined> {
  const seal = await sealAfter(db, previous.seq);
  if (seal === undefined || seal.seq >= seq) return undefined;
  const message = `Event ${seal.seq} was removed.`;
  return (await movedLater(db, seal)) ?? { type: "removed", seq: seal.seq, message };
}

/** Diagnoses an event that has no seal although later events do. It was either moved there or inserted. */
export async function intruder(db: Queryable, row: TrailRow): Promise<Break> {
  const { seq } = row;
  const seal = await sealWithDigest(db, eventDigest(row));
  if (seal && (await trailPages(db, seal.seq - 1, seal.seq).next()).done) {
    return {
      type: "reordered",
      seq,
      message: `${named(row)} was moved: it was sealed as number ${seal.seq}.`,
    };
  }
  return { type: "inserted", seq, message: `${named(row)} was inserted after later events had been sealed.` };
}

/** Diagnoses `row`, the first event that does not match its seal. `previous` is the last link that does. */
export async function breakAt(db: Queryable, previous: Link, row: TrailRow): Promise<Break> {
  const { seq, digest, hash } = row;
  const missing = await missingBetween(db, previous, seq);
  if (missing) return missing;
  if (digest === null || hash === null) return intruder(db, row);
  if (digest !== eventDigest(row)) {
    const message = `${named(row)} was edited after it had been sealed.`;
    return (await movedLater(db, { seq, digest, hash })) ?? { type: "edited", seq, message };
  }
  return {
    type: "unlinked",
    seq,
    message: `${named(row)} does not follow number ${previous.seq}: seals were removed, moved or changed there too.`,
  };
}
