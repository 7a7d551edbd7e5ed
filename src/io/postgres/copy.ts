// Copies every table from one database to another.
import type { Queryable } from "./database.ts";
import { PRIVILEGES } from "./roles.ts";
import { onlyRow } from "./tables/rows.ts";

const TABLES = Object.keys(PRIVILEGES);
const PAGE_ROWS = 200;

/**
 * Whether the database has ever been used. Every apply, key, hold and call leaves a generation or an event,
 * or has advanced the audit chain.
 */
export async function isDatabaseUsed(db: Queryable): Promise<boolean> {
  const rows = await db.query<{ used: boolean }>(
    `select exists (select from generations) or exists (select from events)
       or exists (select from chain where head_seq > 0) as used`,
  );
  return onlyRow(rows, "chain").used;
}

/** Locks every table against all other processes, until the transaction ends. */
export async function lockTables(tx: Queryable): Promise<void> {
  await tx.query(`lock table ${TABLES}`);
}

async function copyRows(
  from: Queryable,
  to: Queryable,
  table: string,
  onRows: (rows: number) => void,
): Promise<void> {
  const { columns } = onlyRow(
    await to.query<{ columns: string }>(
      `select string_agg(quote_ident(attname), ', ') as columns from pg_attribute
       where attrelid = $1::regclass and attnum > 0 and not attisdropped and attgenerated = ''`,
      [table],
    ),
    table,
  );
  // The migrations seed some tables with rows, which the copied ones replace.
  if ((await to.query(`select from ${table} limit 1`)).length > 0) await to.query(`delete from ${table}`);

  // Rows are carried as JSON text and never parsed here, so that timestamps keep their microseconds and the
  // audit hash chain still verifies.
  await from.query(`declare copied cursor for select to_json(whole)::text as json from ${table} whole`);
  for (;;) {
    const page = await from.query<{ json: string }>(`fetch ${PAGE_ROWS} from copied`);
    if (page.length === 0) break;
    await to.query(
      `insert into ${table} (${columns}) overriding system value
       select ${columns} from json_populate_recordset(null::${table}, $1::json)`,
      [`[${page.map(({ json }) => json)}]`],
    );
    onRows(page.length);
  }
  await from.query("close copied");
}

/** `to` must be an unused database of the same schema version. Both `from` and `to` must be transactions. */
export async function copyTables(
  from: Queryable,
  to: Queryable,
  onRows: (rows: number) => void,
): Promise<void> {
  for (const table of TABLES) await copyRows(from, to, table, onRows);
  const sequences = await from.query<{ name: string; last: number }>(
    "select sequencename as name, last_value as last from pg_sequences where last_value is not null",
  );
  for (const { name, last } of sequences) await to.query("select setval($1::regclass, $2)", [name, last]);
}
