import { Fault } from "../../../core/fault.ts";

/** How long a query on the way of a call may take. */
export const CALL_PATH_TIMEOUT = 5_000;

export function toText(value: object | null | undefined): string | null {
  return value ? JSON.stringify(value) : null;
}

export function fromText<Value>(text: string | null): Value | null {
  return text === null ? null : JSON.parse(text);
}

export function onlyRow<Row>([row]: Row[], table: string): Row {
  if (row !== undefined) return row;
  throw new Fault(
    "store_damaged",
    `A row of the table ${table} is missing.`,
    "Restore the database from a backup.",
  );
}
