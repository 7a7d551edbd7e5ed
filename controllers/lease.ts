import { randomUUID } from "node:crypto";
import { mayWrite, sourceContestedFault, sourceOwnedFault } from "../src/control/reconcile/ownership.ts";
import type { ConfigSource } from "../src/control/reconcile/source.ts";
import type { Database } from "../src/io/postgres/database.ts";
import { readHead } from "../src/io/postgres/tables/head.ts";
import { acquireLease, releaseLease } from "../src/io/postgres/tables/leases.ts";
import { readSyncReport, reportSource } from "../src/io/postgres/tables/sync.ts";
import type { Loop } from "./loop.ts";

interface LeaseDeps {
  db: Database;
  source: ConfigSource | undefined;
  onLeadership(leads: boolean): void;
}

/**
 * Elects one controller to run the other loops, so that git and the upstreams are not asked twice. Correctness does not
 * depend on it: if two controllers both believe that they lead, the compare-and-swap on `head` still orders their writes.
 */
export function leaseLoop({ db, source, onLeadership }: LeaseDeps): Loop<"lease"> {
  const holder = randomUUID();
  return {
    name: "lease",
    async pass() {
      let leads = false;
      try {
        const { owner } = await readHead(db);
        if (source && !mayWrite(owner, source.owner)) {
          await releaseLease(db, holder);
          throw sourceOwnedFault(owner);
        }
        // Controllers with no source compete for a separate lease, so that they never block one that has a source.
        leads = await acquireLease(db, source ? "sync" : "upkeep", holder);
        if (leads && source) await reportSource(db, source.name);
        const followed = source && !leads && owner === null ? (await readSyncReport(db)).source : null;
        if (followed !== null && followed !== source?.name) throw sourceContestedFault(followed);
      } finally {
        onLeadership(leads);
      }
    },
    // If the database is gone, the lease runs out by itself.
    close: () => releaseLease(db, holder).catch(() => undefined),
  };
}
