import { messageOf } from "../core/fault.ts";
import type { Log } from "../io/log.ts";

/** The least time between two lines about refused requests. */
const LOG_INTERVAL = 10_000;

/** Says in the log why the database is costing callers their calls, without a line for each call. */
export interface OutageLog {
  journalFailed(error: unknown): void;
  journalWorked(): void;
  /** Whether the journal has failed, and has recorded nothing since. */
  isJournalDown(): boolean;
  /** For any failure of the database that refused a request, such as in looking up a key or reloading the state. */
  requestRefused(error: unknown): void;
}

export function createOutageLog(log: Log): OutageLog {
  let journalFailure: string | undefined;
  let quietUntil = -Infinity;
  return {
    journalFailed(error) {
      if (messageOf(error) !== journalFailure)
        log.error({ error }, "Calls are refused, because the database cannot record them.");
      journalFailure = messageOf(error);
    },
    journalWorked() {
      if (journalFailure !== undefined) log.info("The database records calls again.");
      journalFailure = undefined;
    },
    isJournalDown: () => journalFailure !== undefined,
    requestRefused(error) {
      if (messageOf(error) === journalFailure || performance.now() < quietUntil) return;
      quietUntil = performance.now() + LOG_INTERVAL;
      log.error({ error }, "A request was refused, because the database failed.");
    },
  };
}
