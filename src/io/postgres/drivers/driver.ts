/** A paused or dead process keeps its locks no longer than this. */
export const IDLE_TRANSACTION_MS = 10_000;

export interface Statement {
  sql: string;
  /** Without them, `sql` is a script: it may hold several statements, and returns no rows. */
  values?: (string | null)[];
  /** It opens a transaction. */
  begins?: boolean;
}

/** Values stay in PostgreSQL's text form, so that one decoder serves every driver. */
export interface Answer {
  command: string;
  fields: { name: string; dataTypeID: number }[];
  rows: (string | null)[][];
}

export const NO_ROWS: Answer = { command: "", fields: [], rows: [] };

/** Sole use of a connection, for one statement or one transaction. */
export interface Session {
  /** One at a time. Rejects with a Fault or with a `sqlError`. */
  run(statement: Statement): Promise<Answer>;
  /** Call it once. A `broken` session may be in any state, and is rolled back. */
  release(broken: boolean): void;
}

export interface Driver {
  /** For messages: `the database "toolgrant" at db.internal:5432`. */
  name: string;
  acquire(): Promise<Session>;
  close(): Promise<void>;
}
