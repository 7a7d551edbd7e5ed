import type { Queryable } from "../database.ts";

/** Takes or renews a lease, timed by the database's clock. Returns false if another process has it. */
export async function acquireLease(
  db: Queryable,
  name: string,
  holder: string,
  lifetime: number,
): Promise<boolean> {
  const rows = await db.query(
    `insert into leases as l (name, holder, expires_at) values ($1, $2, now() + $3::int * interval '1 millisecond')
     on conflict (name) do update set holder = excluded.holder, expires_at = excluded.expires_at
     where l.holder = excluded.holder or l.expires_at <= now() returning name`,
    [name, holder, lifetime],
  );
  return rows.length > 0;
}

export async function releaseLease(db: Queryable, holder: string): Promise<void> {
  await db.query("delete from leases where holder = $1", [holder]);
}
