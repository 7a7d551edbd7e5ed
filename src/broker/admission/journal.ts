import { setTimeout as delay } from "node:timers/promises";
import { batched } from "../../concurrency/batch.ts";
import type { Log } from "../../io/log.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  type AdmissionRequest,
  type AdmissionVerdict,
  type OutcomeEvent,
  writeJournal,
} from "../../io/postgres/tables/admission.ts";

/** How long a reply waits for its outcome to be written: long enough for PostgreSQL to restart. */
export const OUTCOME_WRITE_TIMEOUT = 10_000;
const RETRY_DELAY = 250;

type JournalEntry = AdmissionRequest | OutcomeEvent;

/** Writes the broker's intents, refusals and outcomes. Concurrent calls share one round trip and one commit. */
export interface Journal {
  /** Has the SQL function `admit` judge the request, and write its event if the verdict is `admitted`. */
  admit(request: AdmissionRequest): Promise<AdmissionVerdict>;
  /**
   * Writes a call's outcome, and returns whether that succeeded within `OUTCOME_WRITE_TIMEOUT`. If not, it is
   * retried in the background until `close`. Never rejects.
   */
  settle(event: OutcomeEvent): Promise<boolean>;
  /** Makes one last attempt at each outcome that is still unwritten. */
  close(): Promise<void>;
}

export function createJournal(db: Queryable, log: Log): Journal {
  const enqueue = batched(async (entries: JournalEntry[]) => {
    const requests = entries.filter((entry) => "version" in entry);
    const outcomes = entries.filter((entry) => "outcome" in entry);
    const verdicts = (await writeJournal(db, requests, outcomes)).values();
    return entries.map((entry) => ("version" in entry ? verdicts.next().value : undefined));
  });
  const write = (event: OutcomeEvent): Promise<boolean> => enqueue(event).then(() => true);
  const retrying = new Set<Promise<boolean>>();
  let closed = false;

  async function retryUntilWritten(event: OutcomeEvent): Promise<boolean> {
    do {
      await delay(RETRY_DELAY);
      if (await write(event).catch(() => false)) return true;
    } while (!closed);
    log.error(
      { invocationId: event.invocationId, outcome: event.outcome },
      "An outcome could not be recorded.",
    );
    return false;
  }

  function retryInBackground(event: OutcomeEvent): Promise<boolean> {
    const written = retryUntilWritten(event).finally(() => retrying.delete(written));
    retrying.add(written);
    return Promise.race([written, delay(OUTCOME_WRITE_TIMEOUT, false, { ref: false })]);
  }

  return {
    admit: async (request) => (await enqueue(request)) ?? "stale",
    settle: (event) => write(event).catch(() => retryInBackground(event)),
    async close() {
      closed = true;
      await Promise.all(retrying);
    },
  };
}
