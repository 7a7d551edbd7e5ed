// The audit hash chain: the tables `chain` and `seals`, and the events that they cover.

import type { JsonObject } from "../../../core/json.ts";
import type { Queryable } from "../database.ts";
import { onlyRow } from "./rows.ts";

/** A position in the chain: an event's `seq`, and the hash of everything up to and including it. */
export interface ChainLink {
  seq: number;
  hash: string;
}

export interface Seal extends ChainLink {
  digest: string;
}

export interface ChainState {
  /** Where the chain starts: the last event that was pruned, or `seq` 0. */
  checkpoint: ChainLink;
  /** The last event that is sealed. */
  head: ChainLink;
  /** The `seq` of the newest event, sealed or not. */
  last: number | null;
}

export interface TrailRow {
  seq: number;
  /**
   * Every column except `seq` and those that are null. Leaving out nulls means that adding a column later changes
   * no digest.
   */
  event: JsonObject;
  digest: string | null;
  hash: string | null;
}

const MAX_PAGE_EVENTS = 1_000;
const MAX_PAGE_BYTES = 2 * 1024 * 1024;

export async function readChain(db: Queryable): Promise<ChainState> {
  const rows = await db.query<ChainState>(
    `select json_build_object('seq', checkpoint_seq, 'hash', checkpoint_hash) as checkpoint,
       json_build_object('seq', head_seq, 'hash', head_hash) as head,
       (select max(seq) from events) as last
     from chain`,
  );
  return onlyRow(rows, "chain");
}

/**
 * A page of events with their seals, oldest first. A page may be short, so only an empty one means that there are
 * no more.
 */
export async function readTrailPage(db: Queryable, after: number, through: number): Promise<TrailRow[]> {
  const rows = await db.query<Omit<TrailRow, "event"> & { columns: JsonObject }>(
    "select * from trail_page($1, $2, $3, $4)",
    [after, through, MAX_PAGE_EVENTS, MAX_PAGE_BYTES],
  );
  return rows.map(({ seq, columns, digest, hash }) => {
    const event: JsonObject = {};
    for (const [name, value] of Object.entries(columns)) {
      if (value !== null && name !== "seq") event[name] = value;
    }
    return { seq, event, digest, hash };
  });
}

/**
 * Stores the seals and moves the head to `to`. Returns false, and stores nothing, if another process has moved the
 * head from `from`.
 */
export async function appendSeals(
  db: Queryable,
  from: ChainLink,
  to: ChainLink,
  seals: Seal[],
): Promise<boolean> {
  const moved = await db.query(
    `with moved as (
       update chain set head_seq = $2, head_hash = $3 where head_seq = $1 returning true
     ), sealed as (
       insert into seals select seq, decode(digest, 'hex'), decode(hash, 'hex')
       from unnest($4::bigint[], $5::text[], $6::text[]) as s (seq, digest, hash), moved
     )
     select from moved`,
    [
      from.seq,
      to.seq,
      to.hash,
      seals.map(({ seq }) => seq),
      seals.map(({ digest }) => digest),
      seals.map(({ hash }) => hash),
    ],
  );
  return moved.length > 0;
}

/** False on a replica, and for an auditor's read-only role. */
export async function maySeal(db: Queryable): Promise<boolean> {
  const [row] = await db.query<{ may: boolean }>(
    `select has_table_privilege('seals', 'insert') and has_table_privilege('chain', 'update')
       and current_setting('transaction_read_only') = 'off' as may`,
  );
  return row?.may === true;
}

/**
 * The transactions that may still add an event. Each takes this lock on `events` before it draws a `seq`, and keeps
 * it until it ends.
 */
export async function readEventWriters(db: Queryable): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `select virtualtransaction as id from pg_locks
     where relation = 'events'::regclass and mode = 'RowExclusiveLock' and granted
       and database = (select oid from pg_database where datname = current_database())`,
  );
  return rows.map(({ id }) => id);
}

/** The oldest event at or before the checkpoint. There is none, unless somebody has inserted it by hand. */
export async function findEventBehindCheckpoint(db: Queryable): Promise<TrailRow | undefined> {
  const [row] = await db.query<{ seq: number }>(
    "select seq from events where seq <= (select checkpoint_seq from chain) order by seq limit 1",
  );
  return row && (await readTrailPage(db, row.seq - 1, row.seq))[0];
}

export async function countUnsealed(db: Queryable): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    "select count(*) from events where seq > (select head_seq from chain)",
  );
  return row?.count ?? 0;
}

const SELECT_SEALS = "select seq, encode(digest, 'hex') as digest, encode(hash, 'hex') as hash from seals";

export async function findSealAfter(db: Queryable, seq: number): Promise<Seal | undefined> {
  return (await db.query<Seal>(`${SELECT_SEALS} where seq > $1 order by seq limit 1`, [seq]))[0];
}

export async function findSealBefore(db: Queryable, seq: number): Promise<Seal | undefined> {
  return (await db.query<Seal>(`${SELECT_SEALS} where seq < $1 order by seq desc limit 1`, [seq]))[0];
}

export async function findSealByDigest(db: Queryable, digest: string): Promise<Seal | undefined> {
  return (await db.query<Seal>(`${SELECT_SEALS} where digest = decode($1, 'hex') limit 1`, [digest]))[0];
}
