// What the queries of all tables share.

import { Fault } from "../../../core/fault.ts";
import { LockBusy, type Queryable } from "../database.ts";

/** The timeout of a query that a tool call waits for. */
export const CALL_PATH_TIMEOUT = 5_000;

export function toJsonColumn(value: object | null | undefined): string | null {
  return value ? JSON.stringify(value) : null;
}

export function fromJsonColumn<Value>(text: string | null): Value | null {
  return text === null ? null : JSON.parse(text);
}

/** The first row of a query that must have one. Throws `store_damaged` if it has none. */
export function onlyRow<Row>([row]: Row[], table: string): Row {
  if (row !== undefined) return row;
  throw new Fault(
    "store_damaged",
    `A row of the table ${table} is missing.`,
    "Restore the database from a backup.",
  );
}

/** Locks a name until the commit. If another transaction keeps it, this one begins again later. */
export async function lockName(tx: Queryable, name: string): Promise<void> {
  const [row] = await tx.query<{ locked: boolean }>(
    "select lock_briefly($1) as locked",
    [name],
    CALL_PATH_TIMEOUT,
  );
  if (!row?.locked) throw new LockBusy();
}
