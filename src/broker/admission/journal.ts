import { setTimeout as delay } from "node:timers/promises";
import { batched } from "../../concurrency/batch.ts";
import { retryWhileBusy } from "../../concurrency/retry.ts";
import { singleFlight } from "../../concurrency/single-flight.ts";
import type { Control } from "../../control/control.ts";
import { isStoreFault } from "../../core/fault.ts";
import type { Log } from "../../io/log.ts";
import {
  type AdmissionRequest,
  type AdmissionVerdict,
  type OutcomeEvent,
  probeJournal,
  writeJournal,
} from "../../io/postgres/tables/admission.ts";
import { CALL_PATH_TIMEOUT } from "../../io/postgres/tables/rows.ts";
import type { OutageLog } from "../outage-log.ts";

/** How long a reply waits for its outcome to be written: long enough for PostgreSQL to restart. */
export const OUTCOME_WRITE_TIMEOUT = 10_000;
const RETRY_DELAY = 250;
/** A probe commits, and needs no token, so probes are at least this far apart. */
const PROBE_INTERVAL = 100;

type JournalEntry = AdmissionRequest | OutcomeEvent;

/** Writes the broker's intents, refusals and outcomes. Concurrent calls share one round trip and one commit. */
export interface Journal {
  /**
   * Has the SQL function `admit_calls` judge the request, and write its event if the verdict is `admitted`. A request
   * whose lock is taken joins later batches, so that it alone waits. Its verdict is `busy` if the lock stays taken.
   */
  admit(request: AdmissionRequest): Promise<AdmissionVerdict>;
  /**
   * Writes a call's outcome, and returns whether that succeeded within `OUTCOME_WRITE_TIMEOUT`. If not, it is
   * retried in the background until `close`. Never rejects.
   */
  settle(event: OutcomeEvent): Promise<boolean>;
  /** Whether the database would record a call now. The log says why not. Concurrent askers share one probe. */
  canRecord(): Promise<boolean>;
  /** Makes one last attempt at each outcome that is still unwritten. */
  close(): Promise<void>;
}

const succeeds = (write: Promise<unknown>): Promise<boolean> =>
  write.then(
    () => true,
    () => false,
  );

export function createJournal({ db, callDb, states }: Control, outageLog: OutageLog, log: Log): Journal {
  async function writeBatch(entries: JournalEntry[]): Promise<(AdmissionVerdict | undefined)[]> {
    const requests = entries.filter((entry) => "version" in entry);
    const outcomes = entries.filter((entry) => "outcome" in entry);
    try {
      const verdicts = await writeJournal(callDb, requests, outcomes, states.expectedTime());
      // A full database still answers a batch that writes nothing.
      if (
        outageLog.isJournalDown() &&
        requests.some(({ event }, index) => event && verdicts[index] === "admitted")
      )
        outageLog.journalWorked();
      let next = 0;
      return entries.map((entry) => ("version" in entry ? verdicts[next++] : undefined));
    } catch (error) {
      if (isStoreFault(error)) outageLog.journalFailed(error);
      throw error;
    }
  }

  const enqueue = batched(writeBatch);
  // A repeated outcome can wait for its own first attempt. So repeats have batches of their own, on connections that
  // calls do not need.
  const enqueueRepeat = batched((events: OutcomeEvent[]) =>
    writeJournal(db, [], events, states.expectedTime()),
  );
  const retrying = new Set<Promise<boolean>>();
  let closed = false;
  let probedAt = -Infinity;

  async function retryUntilWritten(event: OutcomeEvent): Promise<boolean> {
    do {
      await delay(RETRY_DELAY);
      if (await succeeds(enqueueRepeat(event))) return true;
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
    admit: async (request) =>
      (await retryWhileBusy(
        () => enqueue(request),
        (verdict) => verdict === "busy",
        CALL_PATH_TIMEOUT,
      )) ?? "stale",
    settle: async (event) => (await succeeds(enqueue(event))) || retryInBackground(event),
    canRecord: singleFlight(async () => {
      const early = probedAt + PROBE_INTERVAL - performance.now();
      if (early > 0) await delay(early);
      probedAt = performance.now();
      const hadFailed = outageLog.isJournalDown();
      await probeJournal(callDb, hadFailed).then(
        () => hadFailed && outageLog.journalWorked(),
        outageLog.journalFailed,
      );
      return !outageLog.isJournalDown();
    }),
    async close() {
      closed = true;
      await Promise.all(retrying);
    },
  };
}
