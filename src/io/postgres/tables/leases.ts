import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Queryable } from "../database.ts";

const LEASE_DURATION = "interval '8 seconds'";
const RENEWAL_INTERVAL = 2_000;
const POLL_INTERVAL = 50;

/**
 * SQL for whether the lease `l` is in force. One with more time left than a lease lasts was taken before the clock
 * stepped back. It has ended, or a controller that died then would keep it until the clock caught up.
 */
export const IS_IN_FORCE = `l.expires_at between clock_timestamp() and clock_timestamp() + ${LEASE_DURATION}`;

/** Takes or renews a lease, timed by the database's clock. Returns false if another process has it. */
export async function acquireLease(db: Queryable, name: string, holder: string): Promise<boolean> {
  const rows = await db.query(
    `insert into leases as l (name, holder, expires_at) values ($1, $2, now() + ${LEASE_DURATION})
     on conflict (name) do update set holder = excluded.holder, expires_at = excluded.expires_at
     where l.holder = excluded.holder or not (${IS_IN_FORCE}) returning name`,
    [name, holder],
  );
  return rows.length > 0;
}

export async function releaseLease(db: Queryable, holder: string): Promise<void> {
  await db.query("delete from leases where holder = $1", [holder]);
}

/** Whether any controller runs its loops. Unlike `controllerAlive` in a status, it counts one that has no source. */
export async function hasLeader(db: Queryable): Promise<boolean> {
  const rows = await db.query(
    `select name from leases l where name in ('sync', 'upkeep') and ${IS_IN_FORCE}`,
  );
  return rows.length > 0;
}

/** Runs `work` while no other process does so under this name. Returns undefined if `deadline` aborts before its turn. */
export async function withLease<Result>(
  db: Queryable,
  name: string,
  deadline: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const holder = randomUUID();
  while (deadline.aborted || !(await acquireLease(db, name, holder))) {
    if (deadline.aborted) return undefined;
    await delay(POLL_INTERVAL);
  }
  // If the database is gone, the lease runs out by itself.
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    renewal = acquireLease(db, name, holder).catch(() => undefined);
  }, RENEWAL_INTERVAL);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await renewal;
    await releaseLease(db, holder).catch(() => undefined);
  }
}
