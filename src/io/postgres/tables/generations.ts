import { canonicalJson } from "../../../core/digest.ts";
import type { Kind, ManifestRecord } from "../../../core/manifest/manifest.ts";
import type { Queryable } from "../database.ts";
import { onlyRow } from "./rows.ts";

export interface Generation {
  seq: number;
  id: string;
  at: string;
  by: string;
  revision: string | null;
  summary: string | null;
  created: number;
  updated: number;
  deleted: number;
}

/** The latest change to one object. */
export interface StoredChange {
  kind: Kind;
  name: string;
  /** Null for a deletion. */
  digest: string | null;
  /** `body`, `file` and `line` are null for a deletion, and for a row that was edited or removed by hand. */
  body: string | null;
  file: string | null;
  line: number | null;
}

export interface ObjectChange {
  action: "create" | "update" | "delete";
  kind: Kind;
  name: string;
  object?: ManifestRecord;
}

export const GENERATION_COLUMNS = `seq, id, at, applied_by as by, revision, summary, created, updated, deleted`;

/** Changes are written in chunks of this size, to bound each statement and the memory that it takes to build. */
const CHUNK_SIZE = 2_000;

export async function generationsBySeq(db: Queryable, seqs: number[]): Promise<Generation[]> {
  return db.query(`select ${GENERATION_COLUMNS} from generations where seq = any ($1::bigint[])`, [seqs]);
}

/** Newest first. */
export async function generationsUntil(
  db: Queryable,
  until: string | null,
  limit: number,
): Promise<Generation[]> {
  return db.query(
    `select ${GENERATION_COLUMNS} from generations
     where $1::timestamptz is null or at <= $1 order by seq desc limit $2`,
    [until, limit],
  );
}

/** The changes that turn generation `after` into the later generation `through`. */
export async function changesBetween(db: Queryable, after: number, through: number): Promise<StoredChange[]> {
  return db.query(
    `select kind, name, digest, o.body, o.file, o.line
     from (
       select distinct on (kind, name) kind, name, seq, digest from changes
       where seq > $1 and seq <= $2 order by kind desc, name desc, seq desc
     ) latest
     left join objects o using (kind, name, seq, digest)
     where $1 > 0 or digest is not null`,
    [after, through],
  );
}

/** Every change of the generations after `after`, up to `through`, oldest first. */
export async function changeLog(
  db: Queryable,
  after: number,
  through: number,
): Promise<(StoredChange & { seq: number })[]> {
  return db.query(
    `select seq, kind, name, digest, o.body, o.file, o.line
     from changes left join objects o using (kind, name, seq, digest)
     where seq > $1 and seq <= $2 order by seq`,
    [after, through],
  );
}

/** The changes that turn generation `from` back into the earlier generation `to`. */
export async function changesToRevert(db: Queryable, from: number, to: number): Promise<StoredChange[]> {
  return db.query(
    `select kind, name, earlier.digest, o.body, o.file, o.line
     from (select distinct kind, name from changes where seq > $2 and seq <= $1) later
     left join lateral (
       select seq, digest from changes c where (c.kind, c.name) = (later.kind, later.name) and seq <= $2
       order by seq desc limit 1
     ) earlier on true
     left join objects o using (kind, name, seq, digest)`,
    [from, to],
  );
}

/** The first few changes of each generation. */
export async function sampleChanges(
  db: Queryable,
  seqs: number[],
  limit: number,
): Promise<(Omit<ObjectChange, "object"> & { seq: number })[]> {
  return db.query(
    `select seq, action, kind, name from unnest($1::bigint[]) as seq,
     lateral (select action, kind, name from changes c where c.seq = seq.seq order by kind, name limit $2) c`,
    [seqs, limit],
  );
}

export async function writeGeneration(
  tx: Queryable,
  about: Pick<Generation, "seq" | "by" | "revision" | "summary"> & { author?: string },
  changes: readonly ObjectChange[],
): Promise<Generation> {
  for (let start = 0; start < changes.length; start += CHUNK_SIZE) {
    const chunk = changes.slice(start, start + CHUNK_SIZE);
    await tx.query(
      `with given as (
         select * from unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::int[])
           as g (kind, name, action, digest, body, file, line)
       ), logged as (
         insert into changes (kind, name, seq, action, digest) select kind, name, $1, action, digest from given
       )
       insert into objects (kind, name, seq, body, file, line)
       select kind, name, $1, body, file, line from given where body is not null
       on conflict (kind, name, seq) do update set body = excluded.body, file = excluded.file, line = excluded.line`,
      [
        about.seq,
        chunk.map(({ kind }) => kind),
        chunk.map(({ name }) => name),
        chunk.map(({ action }) => action),
        chunk.map(({ object }) => object?.digest ?? null),
        chunk.map(({ object }) => (object ? canonicalJson(object.manifest) : null)),
        chunk.map(({ object }) => object?.file ?? null),
        chunk.map(({ object }) => object?.line ?? null),
      ],
    );
  }
  const total = (action: ObjectChange["action"]): number =>
    changes.filter((change) => change.action === action).length;
  const rows = await tx.query<Generation>(
    `insert into generations (seq, at, applied_by, revision, summary, created, updated, deleted, author)
     values ($1, clock_timestamp(), $2, $3, $4, $5, $6, $7, $8) returning ${GENERATION_COLUMNS}`,
    [
      ...[about.seq, about.by, about.revision, about.summary],
      ...[total("create"), total("update"), total("delete"), about.author ?? null],
    ],
  );
  return onlyRow(rows, "generations");
}

/** Something that may have changed access: a generation, a hold that began or ended, or a subject's keys or groups. */
export type AccessEvent = { time: number } & (
  | { kind: "generation"; seq: number }
  | { kind: "held" | "restored"; target: string }
  | { kind: "subject" }
);

/** The events within a period, in order. Times are epoch milliseconds, rounded up so that each has happened by then. */
export async function readAccessEvents(
  db: Queryable,
  { since, until, subject }: { since: string; until: string; subject: string | undefined },
): Promise<AccessEvent[]> {
  return db.query(
    `with held as (
       select target, at, ended_at from (
         select target, at, ended_at from holds union all select target, at, ended_at from commit_holds
       ) h
       where ended_at is null or (ended_at > $1 and ended_at > at)
     )
     select ceil(extract(epoch from at) * 1000)::float8 as time, kind, seq, target from (
       select at, 'generation' as kind, seq, null as target from generations
       union all select at, 'held', null, target from held
       union all select ended_at, 'restored', null, target from held
       union all select unnest(array[created_at, expires_at, revoked_at]), 'subject', null, null from keys where subject = $3
       union all select unnest(array[first_seen, last_seen]), 'subject', null, null from seen_groups where subject = $3
     ) events
     where at > $1 and at < $2 order by at`,
    [since, until, subject ?? null],
  );
}
