// Notices are events for what toolgrant notices by itself, such as a quarantine. Their body is a record's content.
import type { Queryable } from "../database.ts";

export async function recordNotices(tx: Queryable, notices: readonly { type: string }[]): Promise<void> {
  if (notices.length === 0) return;
  await tx.query("insert into events (kind, body) select 'notice', unnest(string_to_array($1, E'\\n'))", [
    notices.map((notice) => JSON.stringify(notice)).join("\n"),
  ]);
}

/** The keys of a topic's notices that still hold. `version` is null if the topic has never had one. */
export interface StandingKeys {
  version: string | null;
  keys: string[];
}

export async function readStandingKeys(db: Queryable, topic: string): Promise<StandingKeys> {
  const [row] = await db.query<{ version: string; keys: string }>(
    "select version, keys from standing_notices where topic = $1",
    [topic],
  );
  return { version: row?.version ?? null, keys: JSON.parse(row?.keys ?? "[]") };
}

/** Compare and swap. Returns false, and stores nothing, if the topic is no longer at `version`. */
export async function swapStandingKeys(
  tx: Queryable,
  topic: string,
  { version, keys }: StandingKeys,
): Promise<boolean> {
  const swapped = await tx.query(
    `insert into standing_notices as s (topic, keys) values ($1, $3)
     on conflict (topic) do update set version = excluded.version, keys = $3 where s.version = $2::uuid
     returning topic`,
    [topic, version, JSON.stringify(keys)],
  );
  return swapped.length > 0;
}
