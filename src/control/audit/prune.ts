import { Fault } from "../../core/fault.ts";
import type { Database, Queryable } from "../../io/postgres/database.ts";
import { type ChainLink, findSealBefore, readChain } from "../../io/postgres/tables/chain.ts";
import {
  deleteOldRuns,
  deletePrunedApprovals,
  deletePrunedSeenGroups,
  firstEventSince,
  oldestOpenCall,
  oldestUndelivered,
  pruneBatch,
} from "../../io/postgres/tables/retention.ts";
import { formatLink } from "./links.ts";
import { sealIfPermitted } from "./seal.ts";
import { verifyChain } from "./verify.ts";

/** How much longer than it was asked to a prune keeps the events that a Sink has not taken. */
const SINK_GRACE = 7 * 86_400_000;

interface PrunablePrefix {
  /** The last event to remove. Undefined if there is nothing to remove. */
  through: ChainLink | undefined;
  /** The id of the pending or unresolved call that stops the prune before the time that was asked for. */
  heldBy: string | null;
  /** Likewise, the name of the Sink that stops it. */
  heldBySink: string | null;
}

/** The first event that must stay for a Sink's sake, if that comes before `end`. */
async function keptForSink(db: Queryable, before: string, end: number): ReturnType<typeof oldestUndelivered> {
  const givenUp = new Date(Math.min(Date.parse(before), Date.now()) - SINK_GRACE).toISOString();
  return oldestUndelivered(db, { from: (await firstEventSince(db, givenUp)) ?? end, end });
}

/**
 * Finds how many of the oldest events can go: they must be sealed, older than `before`, and earlier than every call
 * that is pending or waits for a decision, and than what a Sink still needs. A call's intent is its first event, so pruning
 * may leave an outcome without its intent, but never a receipt without its outcome.
 */
async function prunablePrefix(db: Queryable, before: string): Promise<PrunablePrefix> {
  // The head is read first. A call that opens after the open calls were read then lies past the head, and is safe.
  const { head, checkpoint } = await readChain(db);
  const open = await oldestOpenCall(db);
  const asked = Math.min(head.seq + 1, (await firstEventSince(db, before)) ?? Infinity);
  const held = open !== undefined && open.seq < asked;
  const end = held ? open.seq : asked;
  const kept = await keptForSink(db, before, end);
  const last = await findSealBefore(db, kept?.seq ?? end);
  return {
    through: last && last.seq > checkpoint.seq ? last : undefined,
    heldBy: held ? open.invocationId : null,
    heldBySink: kept?.sink ?? null,
  };
}

/** Deletes in short transactions, which do not hold up sealing or, on the embedded database, calls. */
async function removePrefix(db: Database, through: ChainLink, signal?: AbortSignal): Promise<number> {
  let removed = 0;
  let after = Number.MIN_SAFE_INTEGER;
  while (!signal?.aborted) {
    const batch = await db.transaction((tx) => pruneBatch(tx, after, through.seq));
    if (batch === undefined) break;
    removed += batch.count;
    after = batch.seq;
  }
  return removed;
}

/** Deletes the runs and approvals that ended before the oldest remaining event. */
async function removeLeftovers(db: Queryable): Promise<void> {
  await deletePrunedApprovals(db);
  await deletePrunedSeenGroups(db);
  while ((await deleteOldRuns(db)) > 0);
}

/** Verifies the events that can be pruned, records the prune with `record`, and then removes them. */
export async function pruneTrail(
  db: Database,
  { before, force }: { before: string; force?: boolean },
  record: (details: object) => Promise<void>,
  signal?: AbortSignal,
): Promise<{ removed: number; checkpoint: string | null } & Omit<PrunablePrefix, "through">> {
  await sealIfPermitted(db);
  const { through, ...held } = await prunablePrefix(db, before);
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
    // The prune is recorded first, because verification rejects a checkpoint that no recorded prune explains.
    await record({ through: formatLink(through), problem });
    removed = await removePrefix(db, through, signal);
    await sealIfPermitted(db);
  }
  await removeLeftovers(db);
  const { checkpoint } = await readChain(db);
  return { removed, checkpoint: checkpoint.seq > 0 ? formatLink(checkpoint) : null, ...held };
}
