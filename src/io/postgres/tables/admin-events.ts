// Admin events: who changed what. They are the rows of `events` with the kind `act`.

import { stringifyJson } from "../../../core/json-text.ts";
import type { Queryable } from "../database.ts";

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
