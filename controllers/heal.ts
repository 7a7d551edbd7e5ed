import { healDatabase } from "../src/control/reconcile/heal.ts";
import type { ConfigSource } from "../src/control/reconcile/source.ts";
import type { OperatorProfile } from "../src/core/manifest/templates/template.ts";
import type { Log } from "../src/io/log.ts";
import type { Database } from "../src/io/postgres/database.ts";
import type { Loop } from "./loop.ts";

interface HealDeps {
  db: Database;
  source: ConfigSource;
  profile: OperatorProfile;
  log: Log;
}

/** Undoes edits that were made directly in the database. */
export function healLoop({ db, source, profile, log }: HealDeps): Loop<"heal"> {
  return {
    name: "heal",
    async pass() {
      const healed = await healDatabase(db, source, profile);
      if (healed.length === 0) return;
      log.warn({ count: healed.length, objects: healed.slice(0, 20) }, "Undid edits made in the database.");
    },
  };
}
