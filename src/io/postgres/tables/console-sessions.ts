import type { Queryable } from "../database.ts";

interface NewConsoleSession {
  hash: string;
  keyId: string | null;
  signIn: string | null;
  /** The hold targets that cover the signed-in actor. A hold on any of them ends the session. */
  targets: string[];
  lifetime: number;
}

interface StoredConsoleSession {
  key: { id: string; subject: string; groups: string[]; admin: boolean } | null;
  signIn: string | null;
  expiresAt: string;
}

/** Also deletes the sessions that have expired. */
export async function insertConsoleSession(tx: Queryable, session: NewConsoleSession): Promise<void> {
  await tx.query(
    `with expired as (delete from console_sessions where expires_at <= now())
     insert into console_sessions (hash, key_id, sign_in, targets, expires_at)
     values ($1, $2, $3, $4::text[], now() + $5::float8 * interval '1 millisecond')`,
    [session.hash, session.keyId, session.signIn, session.targets, session.lifetime],
  );
}

/**
 * Returns undefined if the session has expired, or if at any time since it began its actor was held or its
 * Issuer was removed. So lifting the hold or reverting the commit does not bring back a session that may have
 * been stolen.
 */
export async function readConsoleSession(
  db: Queryable,
  hash: string,
): Promise<StoredConsoleSession | undefined> {
  const [session] = await db.query<StoredConsoleSession>(
    `select s.sign_in as "signIn", s.expires_at as "expiresAt", (
       select json_build_object('id', id, 'subject', subject, 'groups', groups, 'admin', admin)
       from keys where id = s.key_id
     ) as key
     from console_sessions s
     where s.hash = $1 and s.expires_at > now()
       and not exists (select from holds h where h.target = any (s.targets) and h.at >= s.created_at)
       and not exists (
         select from changes c join generations g using (seq)
         where c.kind = 'Issuer' and 'issuer/' || c.name = any (s.targets)
           and c.digest is null and g.at >= s.created_at
       )`,
    [hash],
  );
  return session;
}

export async function deleteConsoleSession(db: Queryable, hash: string): Promise<void> {
  await db.query("delete from console_sessions where hash = $1", [hash]);
}
