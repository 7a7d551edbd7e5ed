import type { Queryable } from "../../io/postgres/database.ts";
import {
  type ChainLink,
  type ChainState,
  findEventBehindCheckpoint,
  readChain,
} from "../../io/postgres/tables/chain.ts";
import { readPruneTargets } from "../../io/postgres/tables/retention.ts";
import { type ChainBreak, diagnoseBreak, diagnoseUnsealedEvent, findMissingEvent } from "./breaks.ts";
import { computeSeal, formatLink, parseLink, trailPages } from "./links.ts";

interface Verification {
  checkpoint: ChainLink;
  /** The last link that was found intact. */
  reached: ChainLink;
  events: number;
  problem?: ChainBreak;
}

interface VerifyOptions {
  /** A head that was saved elsewhere, and that the chain must pass through. */
  saved?: ChainLink;
  /** Stop at this link instead of the head. */
  through?: ChainLink;
}

/**
 * Checks the checkpoint. No event may precede it, and a prune that is recorded in the trail must have gone at least
 * that far.
 */
async function checkStart(db: Queryable, checkpoint: ChainLink): Promise<ChainBreak | undefined> {
  const stray = await findEventBehindCheckpoint(db);
  if (stray) return diagnoseUnsealedEvent(db, stray);
  if (checkpoint.seq === 0) return undefined;
  const explained = (await readPruneTargets(db)).some(({ body }) => {
    const target = /"through":"([^"]+)"/.exec(body)?.[1] ?? "";
    return target === formatLink(checkpoint) || parseLink(target).seq > checkpoint.seq;
  });
  const message = `The events up to ${checkpoint.seq} are gone, and no recorded prune left this checkpoint.`;
  return explained ? undefined : { type: "checkpoint", seq: checkpoint.seq, message };
}

async function checkEnd(db: Queryable, reached: ChainLink, end: ChainLink): Promise<ChainBreak | undefined> {
  if (formatLink(reached) === formatLink(end)) return undefined;
  const missing = await findMissingEvent(db, reached, end.seq + 1);
  if (missing) return missing;
  return reached.seq < end.seq
    ? { type: "removed", seq: reached.seq + 1, message: `The events after ${reached.seq} were removed.` }
    : { type: "unlinked", seq: end.seq, message: `Event ${end.seq} does not hash to the chain's head.` };
}

/** Explains why an intact chain did not pass through the saved head. */
function checkSaved({ seq }: ChainLink, { checkpoint, reached }: Verification): ChainBreak {
  if (seq < checkpoint.seq) {
    const message = `The saved head is at event ${seq}, and events up to ${checkpoint.seq} have been pruned.`;
    return { type: "pruned", seq, message };
  }
  if (seq > reached.seq) {
    const message = `The chain ends at event ${reached.seq}, before the saved head at ${seq}: its end was cut off.`;
    return { type: "cut", seq: reached.seq + 1, message };
  }
  const message = `The chain does not pass through the saved head: it was rewritten at or before event ${seq}.`;
  return { type: "rewritten", seq, message };
}

async function walkChain(
  db: Queryable,
  chain: ChainState,
  { saved, through = chain.head }: VerifyOptions,
): Promise<Verification> {
  const { checkpoint } = chain;
  const found: Verification = { checkpoint, reached: checkpoint, events: 0 };
  const isSaved = ({ seq, hash }: ChainLink): boolean => seq === saved?.seq && hash === saved.hash;
  let passedSaved = isSaved(checkpoint);

  const atStart = await checkStart(db, checkpoint);
  if (atStart) return { ...found, problem: atStart };
  for await (const page of trailPages(db, checkpoint.seq, through.seq)) {
    for (const row of page) {
      const seal = computeSeal(found.reached, row);
      if (seal.hash !== row.hash) return { ...found, problem: await diagnoseBreak(db, found.reached, row) };
      passedSaved ||= isSaved(seal);
      found.reached = seal;
      found.events++;
    }
  }
  const atEnd = through.seq < checkpoint.seq ? undefined : await checkEnd(db, found.reached, through);
  return { ...found, problem: atEnd ?? (saved && !passedSaved ? checkSaved(saved, found) : undefined) };
}

/** Recomputes the chain from its checkpoint, and stops at the first thing that is wrong. */
export async function verifyChain(db: Queryable, scope: VerifyOptions): Promise<Verification> {
  for (;;) {
    const found = await walkChain(db, await readChain(db), scope);
    // A prune that overtakes the walk looks like tampering, so the walk is repeated if the checkpoint has moved.
    if (!found.problem || (await readChain(db)).checkpoint.seq === found.checkpoint.seq) return found;
  }
}
