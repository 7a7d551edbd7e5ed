import type { Log } from "../io/log.ts";
import type { Metrics } from "../io/metrics.ts";
import type { Queryable } from "../io/postgres/database.ts";
import { recordAct } from "../io/postgres/tables/acts.ts";

const RECEIPTS_A_MINUTE = 600;

/** Keeps an agent in a loop from filling the database, or from using up other callers' receipts. */
export interface RefusalQuota {
  /** Counts one refusal, and says whether it still gets a receipt. */
  take(subject: string): boolean;
  close(): Promise<void>;
}

export function createRefusalQuota(db: Queryable, log: Log, metrics: Metrics): RefusalQuota {
  let taken = new Map<string, number>();

  async function endMinute(): Promise<void> {
    const over = [...taken].filter(([, refusals]) => refusals > RECEIPTS_A_MINUTE);
    taken = new Map();
    for (const [subject, refusals] of over) {
      const details = { subject, unrecorded: refusals - RECEIPTS_A_MINUTE };
      await recordAct(db, "broker", "count_refusals", details).catch((error) =>
        log.error({ error, ...details }, "A count of refusals could not be recorded."),
      );
    }
  }

  const timer = setInterval(endMinute, 60_000).unref();
  return {
    take(subject) {
      const refusals = (taken.get(subject) ?? 0) + 1;
      taken.set(subject, refusals);
      if (refusals > RECEIPTS_A_MINUTE) metrics.unrecordedRefusals.inc();
      return refusals <= RECEIPTS_A_MINUTE;
    },
    close() {
      clearInterval(timer);
      return endMinute();
    },
  };
}
