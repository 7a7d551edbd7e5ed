import { setTimeout as pause } from "node:timers/promises";
import { batched } from "../../concurrency/batch.ts";
import type { Log } from "../../io/log.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  type AdmissionVerdict,
  type Application,
  type OutcomeEvent,
  writeJournal,
} from "../../io/postgres/tables/admission.ts";

/** How long a reply waits for its outcome to be written: enough for PostgreSQL to restart. */
export const OUTCOME_PATIENCE = 10_000;
const RETRY_PAUSE = 250;

type Entry = Application | OutcomeEvent;

/** The broker's writes. Concurrent calls share each round trip and commit. */
export interface Journal {
  admit(application: Application): Promise<AdmissionVerdict>;
  /** Whether it was written in time. If not, the attempts go on until `close`. */
  settle(event: OutcomeEvent): Promise<boolean>;
  /** Makes one last attempt at what is unwritten. */
  close(): Promise<void>;
}

export function createJournal(db: Queryable, log: Log): Journal {
  const enter = batched(async (entries: Entry[]) => {
    const applications = entries.filter((entry) => "version" in entry);
    const outcomes = entries.filter((entry) => "outcome" in entry);
    const verdicts = (await writeJournal(db, applications, outcomes)).values();
    return entries.map((entry) => ("version" in entry ? verdicts.next().value : undefined));
  });
  const write = (event: OutcomeEvent): Promise<boolean> => enter(event).then(() => true);
  const retrying = new Set<Promise<boolean>>();
  let closed = false;

  async function keepTrying(event: OutcomeEvent): Promise<boolean> {
    do {
      await pause(RETRY_PAUSE);
      if (await write(event).catch(() => false)) return true;
    } while (!closed);
    log.error(
      { invocationId: event.invocationId, outcome: event.outcome },
      "An outcome could not be recorded.",
    );
    return false;
  }

  function retry(event: OutcomeEvent): Promise<boolean> {
    const written = keepTrying(event).finally(() => retrying.delete(written));
    retrying.add(written);
    return Promise.race([written, pause(OUTCOME_PATIENCE, false, { ref: false })]);
  }

  return {
    admit: async (application) => (await enter(application)) ?? "stale",
    settle: (event) => write(event).catch(() => retry(event)),
    async close() {
      closed = true;
      await Promise.all(retrying);
    },
  };
}
