// What the two drivers have in common: pool.ts for a PostgreSQL server, and embedded/ for PGlite.
import type { Transport } from "./transport.ts";

/**
 * A transaction that is idle this long is rolled back, so that a paused or dead process cannot keep its
 * locks.
 */
export const IDLE_TRANSACTION_MS = 10_000;

export interface Statement {
  sql: string;
  /** A driver may keep the statement prepared under this name. */
  name?: string;
  /** If `values` is left out, `sql` is a script: it may hold several statements, and returns no rows. */
  values?: (string | null)[];
  /** Set if this statement opens a transaction. */
  begins?: boolean;
}

/** Values stay in PostgreSQL's text form, so that one decoder serves every driver. */
export interface RawResult {
  command: string;
  fields: { name: string; dataTypeID: number }[];
  rows: (string | null)[][];
}

export const NO_ROWS: RawResult = { command: "", fields: [], rows: [] };

/** Exclusive use of a connection, for one statement or one transaction. */
export interface DriverSession {
  /** Run one statement at a time. Rejects with a Fault or with a `sqlError`. */
  run(statement: Statement): Promise<RawResult>;
  /** Call it once. Pass `broken` if the session may be in any state; its transaction is then rolled back. */
  release(broken: boolean): void;
}

export interface Driver {
  /** For messages: `the database "toolgrant" at db.internal:5432`. */
  name: string;
  acquire(): Promise<DriverSession>;
  /** Of the latest connection to a server. The embedded database has none. */
  transport?(): Transport | undefined;
  close(): Promise<void>;
}
