import { Fault } from "../../core/fault.ts";
import type { Database, Queryable } from "../../io/postgres/database.ts";
import { type Link, readChain, sealBefore } from "../../io/postgres/tables/chain.ts";
import {
  firstEventSince,
  forgetPrunedApprovals,
  forgetRunBatch,
  oldestOpenCall,
  pruneBatch,
} from "../../io/postgres/tables/retention.ts";
import { linkText } from "./links.ts";
import { sealIfPermitted } from "./seal.ts";
import { verifyChain } from "./verify.ts";

interface Prefix {
  /** Its last event. Nothing if it is empty. */
  through: Link | undefined;
  /** The pending or unresolved call that makes it shorter than was asked. */
  heldBy: string | null;
}

/**
 * The longest run of oldest events that are sealed, older than `before`, and no part of an open call. A call's
 * intent is its first event, so an outcome may outlive its intent, but no receipt ever loses its outcome.
 */
async function prunablePrefix(db: Queryable, before: string): Promise<Prefix> {
  // The head is read first: a call that opens after the look at the open ones is then past it.
  const { head, checkpoint } = await readChain(db);
  const open = await oldestOpenCall(db);
  const asked = Math.min(head.seq + 1, (await firstEventSince(db, before)) ?? Infinity);
  const held = open !== undefined && open.seq < asked;
  const last = await sealBefore(db, held ? open.seq : asked);
  return {
    through: last && last.seq > checkpoint.seq ? last : undefined,
    heldBy: held ? open.invocationId : null,
  };
}

/** In short transactions, so that sealing goes on, and so do calls on the embedded database. */
async function removePrefix(db: Database, through: Link): Promise<number> {
  let removed = 0;
  let after = Number.MIN_SAFE_INTEGER;
  for (;;) {
    const batch = await db.transaction((tx) => pruneBatch(tx, after, through.seq));
    if (batch === undefined) return removed;
    removed += batch.count;
    after = batch.seq;
  }
}

/** Runs and approvals that the trail no longer tells of. */
async function removeLeftovers(db: Queryable): Promise<void> {
  await forgetPrunedApprovals(db);
  while ((await forgetRunBatch(db)) > 0);
}

/** Verifies the events that can be pruned, records the prune with `record`, and then removes them. */
export async function pruneTrail(
  db: Database,
  { before, force }: { before: string; force?: boolean },
  record: (details: object) => Promise<void>,
): Promise<{ removed: number; checkpoint: string | null; heldBy: string | null }> {
  await sealIfPermitted(db);
  const { through, heldBy } = await prunablePrefix(db, before);
  let removed = 0;
  if (through) {
    const { problem } = await verifyChain(db, { through });
    if (problem && !force) {
      throw new Fault(
        "trail_broken",
        `${problem.message} Nothing was pruned.`,
        "Keep the evidence with `toolgrant audit export`; --force then prunes it all the same.",
      );
    }
    // Recorded first, because a checkpoint that no act explains fails verification.
    await record({ through: linkText(through), problem });
    removed = await removePrefix(db, through);
    await sealIfPermitted(db);
  }
  await removeLeftovers(db);
  const { checkpoint } = await readChain(db);
  return { removed, checkpoint: checkpoint.seq > 0 ? linkText(checkpoint) : null, heldBy };
}
