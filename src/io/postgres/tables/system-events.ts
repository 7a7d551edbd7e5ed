// System events say what nobody did but has happened, such as a quarantine. Their body is a record's content.
import type { Queryable } from "../database.ts";

export async function recordSystemEvents(tx: Queryable, events: readonly { type: string }[]): Promise<void> {
  if (events.length === 0) return;
  await tx.query("insert into events (kind, body) select 'system', unnest(string_to_array($1, E'\\n'))", [
    events.map((event) => JSON.stringify(event)).join("\n"),
  ]);
}

/** The keys of what a topic has reported and is still so. `version` is null if the topic has never had one. */
export interface ReportedKeys {
  version: string | null;
  keys: string[];
}

export async function readReportedKeys(db: Queryable, topic: string): Promise<ReportedKeys> {
  const [row] = await db.query<{ version: string; keys: string }>(
    "select version, keys from reported where topic = $1",
    [topic],
  );
  return { version: row?.version ?? null, keys: JSON.parse(row?.keys ?? "[]") };
}

/** Compare and swap. Returns false, and stores nothing, if the topic is no longer at `version`. */
export async function swapReportedKeys(
  tx: Queryable,
  topic: string,
  { version, keys }: ReportedKeys,
): Promise<boolean> {
  const swapped = await tx.query(
    `insert into reported as s (topic, keys) values ($1, $3)
     on conflict (topic) do update set version = excluded.version, keys = $3 where s.version = $2::uuid
     returning topic`,
    [topic, version, JSON.stringify(keys)],
  );
  return swapped.length > 0;
}
