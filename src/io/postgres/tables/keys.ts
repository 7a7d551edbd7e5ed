import type { Queryable } from "../database.ts";
import { CALL_PATH_TIMEOUT, onlyRow } from "./rows.ts";

export interface StoredKey {
  id: string;
  subject: string;
  groups: string[];
  admin: boolean;
  createdBy: string;
  createdAt: string;
  expiresAt: string;
  revokedAt: string | null;
  state: "active" | "expired" | "revoked";
}

const KEY_COLUMNS = `id, subject, groups, admin, created_by as "createdBy", created_at as "createdAt",
  expires_at as "expiresAt", revoked_at as "revokedAt",
  case when revoked_at is not null then 'revoked' when expires_at <= now() then 'expired' else 'active' end as state`;

export async function insertKey(
  tx: Queryable,
  key: Pick<StoredKey, "id" | "subject" | "groups" | "admin" | "createdBy"> & {
    hash: string;
    lifetime: number;
  },
): Promise<StoredKey> {
  const rows = await tx.query<StoredKey>(
    `insert into keys (id, hash, subject, groups, admin, created_by, expires_at)
     values ($1, $2, $3, $4::text[], $5, $6, now() + $7::float8 * interval '1 millisecond') returning ${KEY_COLUMNS}`,
    [key.id, key.hash, key.subject, key.groups, key.admin, key.createdBy, key.lifetime],
  );
  return onlyRow(rows, "keys");
}

/** The keys of one subject, or of all. Oldest first. */
export async function readKeys(db: Queryable, subject?: string): Promise<StoredKey[]> {
  return db.query(
    `select ${KEY_COLUMNS} from keys where $1::text is null or subject = $1 order by created_at, id`,
    [subject ?? null],
  );
}

/** The active keys that expire within so many milliseconds, except those that never had longer to live. */
export async function readExpiringKeys(db: Queryable, within: number): Promise<StoredKey[]> {
  return db.query(
    `select ${KEY_COLUMNS} from keys, (select $1::float8 * interval '1 millisecond' as notice) n
     where revoked_at is null and expires_at > now() and expires_at < now() + notice and expires_at > created_at + notice
     order by expires_at, id`,
    [within],
  );
}

export async function readKey(db: Queryable, id: string): Promise<StoredKey | undefined> {
  return (await db.query<StoredKey>(`select ${KEY_COLUMNS} from keys where id = $1`, [id]))[0];
}

export async function activeKeysByHash(
  db: Queryable,
  hashes: string[],
): Promise<(StoredKey & { hash: string })[]> {
  return db.query(
    `select hash, ${KEY_COLUMNS} from keys where hash = any ($1::text[]) and revoked_at is null and expires_at > now()`,
    [hashes],
    CALL_PATH_TIMEOUT,
  );
}

export async function markKeyRevoked(tx: Queryable, id: string): Promise<StoredKey | undefined> {
  const [key] = await tx.query<StoredKey>(
    `update keys set revoked_at = coalesce(revoked_at, now()) where id = $1 returning ${KEY_COLUMNS}`,
    [id],
  );
  return key;
}
