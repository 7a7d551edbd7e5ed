import type { Queryable } from "../database.ts";
import { onlyRow } from "./rows.ts";
import { IS_UNENDED } from "./runs.ts";

export interface RestoreCleanup {
  runs: number;
  approvals: number;
  sessions: number;
  /** The time of the newest event in the backup. */
  lastEventAt: string | null;
}

/**
 * Ends all runs, unspent approvals and console sessions after a backup is restored. The backup does not know which
 * were ended or spent after it was taken, so they could otherwise be used again.
 */
export async function cleanUpAfterRestore(tx: Queryable): Promise<RestoreCleanup> {
  const rows = await tx.query<RestoreCleanup>(
    `with runs as (
       update runs r set finished_at = now() where ${IS_UNENDED} returning 1
     ), approvals as (
       update approvals set expires_at = now() where spent_by is null and expires_at > now() returning 1
     ), sessions as (
       delete from console_sessions returning 1
     )
     select (select count(*) from runs) as runs, (select count(*) from approvals) as approvals,
       (select count(*) from sessions) as sessions,
       (select at from events order by seq desc limit 1) as "lastEventAt"`,
  );
  return onlyRow(rows, "events");
}
