// Admin events: who changed what. They are the rows of `events` with the kind `act`.

import { parseJson, stringifyJson } from "../../../core/json-text.ts";
import type { Queryable } from "../database.ts";

interface AdminEvent {
  at: string;
  by: string;
  action: string;
  details: Record<string, unknown>;
}

export async function recordAdminEvent(
  tx: Queryable,
  by: string,
  action: string,
  details: object,
): Promise<void> {
  await tx.query("insert into events (kind, subject, body) values ('act', $1, $2)", [
    by,
    stringifyJson({ action, details }),
  ]);
}

/** Newest first. */
export async function readAdminEvents(db: Queryable, limit: number): Promise<AdminEvent[]> {
  const rows = await db.query<{ at: string; by: string; body: string }>(
    "select at, subject as by, body from events where kind = 'act' order by seq desc limit $1",
    [limit],
  );
  return rows.map(({ body, ...row }) => ({ ...row, ...parseJson(body) }));
}
