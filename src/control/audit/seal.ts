import { setTimeout as delay } from "node:timers/promises";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  appendSeals,
  type ChainLink,
  maySeal,
  readChain,
  readEventWriters,
  readTrailPage,
  type Seal,
  type TrailRow,
} from "../../io/postgres/tables/chain.ts";
import { computeSeal } from "./links.ts";

const WRITER_TIMEOUT = 1_000;
const POLL_INTERVAL = 25;

/**
 * Waits for the transactions that can add an event right now, and returns whether they all ended within the
 * timeout. It takes no lock.
 */
async function waitForWriters(db: Queryable): Promise<boolean> {
  let waitingFor = await readEventWriters(db);
  for (let waited = 0; waitingFor.length > 0 && waited < WRITER_TIMEOUT; waited += POLL_INTERVAL) {
    await delay(POLL_INTERVAL);
    const still = new Set(await readEventWriters(db));
    waitingFor = waitingFor.filter((writer) => still.has(writer));
  }
  return waitingFor.length === 0;
}

/**
 * Seals for the events of a page. They stop at the first missing `seq`, unless no missing event can still commit.
 */
function sealsUpToGap(head: ChainLink, page: TrailRow[], gapsAreFinal: boolean): Seal[] {
  const seals: Seal[] = [];
  for (const row of page) {
    const previous = seals.at(-1) ?? head;
    if (row.seq !== previous.seq + 1 && !gapsAreFinal) break;
    seals.push(computeSeal(previous, row));
  }
  return seals;
}

/**
 * Adds the events that exist now to the hash chain, and returns how many. A gap in `seq` is an event that has not
 * committed yet, or was rolled back. Its writer drew that number before the newest visible event's, so the gap is
 * skipped once all the writers that were active at that point have ended. Any number of processes may seal at once.
 */
export async function sealEvents(db: Queryable, signal?: AbortSignal): Promise<number> {
  let { head, last } = await readChain(db);
  let gapsAreFinal = false;
  let sealed = 0;
  while (last !== null && head.seq < last && !signal?.aborted) {
    const seals = sealsUpToGap(head, await readTrailPage(db, head.seq, last), gapsAreFinal);
    const end = seals.at(-1);
    if (end === undefined) {
      if (gapsAreFinal || !(await waitForWriters(db))) break;
      gapsAreFinal = true;
    } else if (await appendSeals(db, head, end, seals)) {
      head = end;
      sealed += seals.length;
    } else ({ head } = await readChain(db));
  }
  return sealed;
}

/**
 * Seals if the database role may. The audit commands call this, so that they cover the whole trail even when no
 * controller is running.
 */
export async function sealIfPermitted(db: Queryable): Promise<number> {
  return (await maySeal(db)) ? sealEvents(db) : 0;
}
