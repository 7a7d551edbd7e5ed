import { pruneTrail } from "../src/control/audit/prune.ts";
import type { Log } from "../src/io/log.ts";
import type { Database } from "../src/io/postgres/database.ts";
import { recordAdminEvent } from "../src/io/postgres/tables/admin-events.ts";
import { readStateVersionAndTime } from "../src/io/postgres/tables/head.ts";
import type { Loop } from "./loop.ts";

/** Removes the events that are older than `keep` milliseconds. It never forces its way past a broken chain. */
export function pruneLoop({ db, log, keep }: { db: Database; log: Log; keep: number }): Loop<"prune"> {
  return {
    name: "prune",
    async pass(signal) {
      // A prune cannot be undone, so one clock that has jumped ahead must not decide it.
      const now = Math.min(Date.now(), (await readStateVersionAndTime(db)).time);
      // Whole days are removed, so that the trail gets one event a day for this.
      const before = new Date(new Date(now - keep).setUTCHours(0, 0, 0, 0)).toISOString();
      const record = (details: object): Promise<void> =>
        recordAdminEvent(db, "controller", "audit_prune", { before, ...details });
      const { removed, heldBy, heldBySink } = await pruneTrail(db, { before }, record, signal);
      if (removed > 0) log.info({ before, removed }, "Pruned the audit trail.");
      if (heldBy) log.warn({ invocationId: heldBy }, "Pruning waits for a decision on an unresolved call.");
      if (heldBySink) log.warn({ sink: heldBySink }, "Pruning waits for a Sink.");
    },
  };
}
