import type { Queryable } from "../database.ts";
import { IS_IN_FORCE } from "./leases.ts";

/** Whether any controller runs its loops. Unlike `controllerAlive` in a status, it counts one that has no source. */
export async function hasLeader(db: Queryable): Promise<boolean> {
  const rows = await db.query(
    `select name from leases l where name in ('sync', 'upkeep') and ${IS_IN_FORCE}`,
  );
  return rows.length > 0;
}
