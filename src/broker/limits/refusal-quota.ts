import { type Actor, quotaAccountOf } from "../../control/identity/actor.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Log } from "../../io/log.ts";
import type { Metrics } from "../../io/metrics.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";

/**
 * `subject` is for one subject or one root run with its children; `dispatcher` is for all of a dispatcher's
 * runs.
 */
const MAX_RECEIPTS_PER_MINUTE = { subject: 600, dispatcher: 3_000 };
type RefusalScope = keyof typeof MAX_RECEIPTS_PER_MINUTE;

/**
 * Limits how many refusals get a receipt, so that an agent in a loop can neither fill the database nor use up
 * other callers' receipts. The rest are counted, and recorded once a minute as an admin event.
 */
export interface RefusalQuota {
  /** Counts one refusal, and says whether it still gets a receipt. */
  take(identity: Actor): boolean;
  close(): Promise<void>;
}

const emptyCounts = (): Record<RefusalScope, Map<string, number>> => ({
  subject: new Map(),
  dispatcher: new Map(),
});

export function createRefusalQuota(db: Queryable, log: Log, metrics: Metrics): RefusalQuota {
  let counts = emptyCounts();

  async function endMinute(): Promise<void> {
    const ended = counts;
    counts = emptyCounts();
    for (const scope of ["subject", "dispatcher"] as const) {
      for (const [name, refusals] of ended[scope]) {
        const details = { [scope]: name, unrecorded: refusals - MAX_RECEIPTS_PER_MINUTE[scope] };
        if (details.unrecorded <= 0) continue;
        await recordAdminEvent(db, "broker", "count_refusals", details).catch((error) =>
          log.error({ error, ...details }, "A count of refusals could not be recorded."),
        );
      }
    }
  }

  function countRefusal(scope: RefusalScope, name: string): boolean {
    const refusals = (counts[scope].get(name) ?? 0) + 1;
    counts[scope].set(name, refusals);
    if (refusals > MAX_RECEIPTS_PER_MINUTE[scope]) metrics.unrecordedRefusals.inc();
    return refusals <= MAX_RECEIPTS_PER_MINUTE[scope];
  }

  const timer = setInterval(endMinute, 60_000).unref();
  return {
    take: (identity) =>
      countRefusal("subject", quotaAccountOf(identity)) &&
      (identity.run === undefined || countRefusal("dispatcher", dispatcherOf(identity))),
    close() {
      clearInterval(timer);
      return endMinute();
    },
  };
}
