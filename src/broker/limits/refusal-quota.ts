import type { Actor } from "../../control/identity/actor.ts";
import { accountOf } from "../../control/identity/actor.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import type { Log } from "../../io/log.ts";
import type { Metrics } from "../../io/metrics.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { recordAct } from "../../io/postgres/tables/acts.ts";

/** For a subject or a root run, and for all the runs of one dispatcher. */
const RECEIPTS_A_MINUTE = { subject: 600, dispatcher: 3_000 };
type Counted = keyof typeof RECEIPTS_A_MINUTE;

/** Keeps an agent in a loop from filling the database, or from using up other callers' receipts. */
export interface RefusalQuota {
  /** Counts one refusal, and says whether it still gets a receipt. */
  take(identity: Actor): boolean;
  close(): Promise<void>;
}

const none = (): Record<Counted, Map<string, number>> => ({ subject: new Map(), dispatcher: new Map() });

export function createRefusalQuota(db: Queryable, log: Log, metrics: Metrics): RefusalQuota {
  let taken = none();

  async function endMinute(): Promise<void> {
    const ended = taken;
    taken = none();
    for (const counted of ["subject", "dispatcher"] as const) {
      for (const [name, refusals] of ended[counted]) {
        const details = { [counted]: name, unrecorded: refusals - RECEIPTS_A_MINUTE[counted] };
        if (details.unrecorded <= 0) continue;
        await recordAct(db, "broker", "count_refusals", details).catch((error) =>
          log.error({ error, ...details }, "A count of refusals could not be recorded."),
        );
      }
    }
  }

  function isWithin(counted: Counted, name: string): boolean {
    const refusals = (taken[counted].get(name) ?? 0) + 1;
    taken[counted].set(name, refusals);
    if (refusals > RECEIPTS_A_MINUTE[counted]) metrics.unrecordedRefusals.inc();
    return refusals <= RECEIPTS_A_MINUTE[counted];
  }

  const timer = setInterval(endMinute, 60_000).unref();
  return {
    take: (identity) =>
      isWithin("subject", accountOf(identity)) &&
      (identity.run === undefined || isWithin("dispatcher", dispatcherOf(identity))),
    close() {
      clearInterval(timer);
      return endMinute();
    },
  };
}
