import type { Kind, ManifestRecord } from "../../../core/manifest/manifest.ts";
import type { Queryable } from "../database.ts";

/** A live object without its manifest. */
export interface ObjectIndexEntry {
  kind: Kind;
  name: string;
  seq: number;
  digest: string;
  /** Whether its row still matches the digest that was applied, or was edited or removed by hand. */
  row: "intact" | "edited" | "removed";
  file: string | null;
  line: number | null;
}

export async function readObjectIndex(db: Queryable, seq: number): Promise<ObjectIndexEntry[]> {
  return db.query(
    `select kind, name, seq, latest.digest, o.file, o.line,
       case when o.digest = latest.digest then 'intact' when o.digest is null then 'removed' else 'edited' end as row
     from (
       select distinct on (kind, name) kind, name, seq, digest from changes
       where seq <= $1 order by kind desc, name desc, seq desc
     ) latest
     left join objects o using (kind, name, seq)
     where latest.digest is not null`,
    [seq],
  );
}

/**
 * The current file and line of each Grant, by name. Cached state may have old ones, since moving an object makes no
 * generation.
 */
export async function readGrantLocations(db: Queryable, seq: number): Promise<Map<string, ObjectIndexEntry>> {
  const grants = (await readObjectIndex(db, seq)).filter(({ kind }) => kind === "Grant");
  return new Map(grants.map((entry) => [entry.name, entry]));
}

const IS_STRAY = `not exists (
  select from changes c where (c.kind, c.name, c.seq) = (o.kind, o.name, o.seq) and c.digest is not null
)`;

/** The rows that no apply wrote, which somebody must have inserted by hand. */
export async function strayObjects(db: Queryable): Promise<{ kind: string; name: string }[]> {
  return db.query(`select distinct kind, name from objects o where ${IS_STRAY} order by kind, name`);
}

export async function deleteStrayObjects(tx: Queryable): Promise<void> {
  await tx.query(`delete from objects o where ${IS_STRAY}`);
}

/** Updates the file and line of objects. Those are not part of an object's digest, so this makes no generation. */
export async function moveObjects(
  tx: Queryable,
  moves: readonly { from: ObjectIndexEntry; to: ManifestRecord }[],
): Promise<void> {
  await tx.query(
    `update objects o set file = m.file, line = m.line
     from unnest($1::text[], $2::text[], $3::bigint[], $4::text[], $5::int[]) as m (kind, name, seq, file, line)
     where (o.kind, o.name, o.seq) = (m.kind, m.name, m.seq)`,
    [
      moves.map(({ from }) => from.kind),
      moves.map(({ from }) => from.name),
      moves.map(({ from }) => from.seq),
      moves.map(({ to }) => to.file),
      moves.map(({ to }) => to.line),
    ],
  );
}
