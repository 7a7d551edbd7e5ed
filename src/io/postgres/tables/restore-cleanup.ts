import type { Queryable } from "../database.ts";
import { onlyRow } from "./rows.ts";
import { IS_UNENDED } from "./runs.ts";

export interface RestoreCleanup {
  runs: number;
  approvals: number;
  sessions: number;
  signIns: number;
  connections: number;
  /** The time of the newest event in the backup. */
  lastEventAt: string | null;
}

/**
 * Ends all runs, unspent approvals, requests for access, console sessions, sign-ins and connections after a backup is restored. The backup does not know which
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
     ), sign_ins as (
       update sign_ins set revoked_at = now(), sealed = null
       where revoked_at is null and expires_at > now() returning 1
     ), connections as (
       delete from oauth_tokens where id in (select tokens from caller_connections) returning 1
     ), logins as (
       delete from caller_logins
     )
     select (select count(*) from runs) as runs,
       (select count(*) from approvals) + cancel_access_requests(
         array(select id from access_requests where expires_at > now()), 'A backup was restored.'
       ) as approvals,
       (select count(*) from sessions) as sessions, (select count(*) from sign_ins) as "signIns",
       (select count(*) from connections) as connections,
       (select at from events order by seq desc limit 1) as "lastEventAt"`,
  );
  return onlyRow(rows, "events");
}
