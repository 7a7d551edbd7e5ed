/**
 * Parameters are strings, numbers, booleans, null, or arrays of them; JSON goes in as text. Every driver
 * returns `bigint` and `numeric` as numbers, `timestamptz` as an ISO 8601 string in UTC, and `json` parsed.
 */
export type SqlParameter = string | number | boolean | null | readonly (string | number | boolean | null)[];

/** How many connections one process may open. */
export const MAX_CONNECTIONS = 10;

/** A statement that is run so often that each connection parses it only once, unless a pooler is in between. */
export interface PreparedSql {
  /** Unique to the text. */
  name: string;
  sql: string;
}

/** A transaction's work throws this when a lock that it needs is taken. */
export class LockBusy extends Error {}

export interface Queryable {
  /**
   * Runs one statement. Throws the Fault `store_unavailable` when the database cannot be reached or does not
   * answer within `timeoutMs` (default a minute); a write may then have committed all the same. Any other SQL
   * error has its SQLSTATE in `code`.
   */
  query<Row>(
    sql: string | PreparedSql,
    parameters?: readonly SqlParameter[],
    timeoutMs?: number,
  ): Promise<Row[]>;
}

export interface Database extends Queryable {
  /**
   * Use only `tx` inside `work`: the embedded database has one session, which the transaction holds. It is
   * rolled back after ten seconds without a statement. If `work` throws `LockBusy`, the transaction is rolled
   * back, and run again after a pause in which it holds no connection. It is also run again if a step of the
   * server's clock has ended it, so `work` must change nothing outside the database.
   */
  transaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result>;
  /** A read-only transaction whose statements all see the same state. It too may be run again. */
  readTransaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result>;
  /** The same database, through at most this many of its connections. A query's timeout includes its wait for one. */
  limitedTo(connections: number): Database;
  close(): Promise<void>;
}
