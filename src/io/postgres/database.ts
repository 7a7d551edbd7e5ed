/**
 * Parameters are strings, numbers, booleans, null, or arrays of them; JSON goes in as text. Every driver
 * returns `bigint` and `numeric` as numbers, `timestamptz` as an ISO 8601 string in UTC, and `json` parsed.
 */
export type SqlParameter = string | number | boolean | null | readonly (string | number | boolean | null)[];

export interface Queryable {
  /**
   * Runs one statement. Throws the Fault `store_unavailable` when the database cannot be reached or does not
   * answer within `timeoutMs` (default a minute); a write may then have committed all the same. Any other SQL
   * error has its SQLSTATE in `code`.
   */
  query<Row>(sql: string, parameters?: readonly SqlParameter[], timeoutMs?: number): Promise<Row[]>;
}

export interface Database extends Queryable {
  /**
   * Use only `tx` inside `work`: the embedded database has one session, which the transaction holds. It is
   * rolled back after ten seconds without a statement.
   */
  transaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result>;
  /** A read-only transaction whose statements all see the same state. */
  readTransaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
