/**
 * Parameters are strings, numbers, booleans, null, or arrays of them; JSON goes in as text. Every driver
 * returns `bigint` as a number, `timestamptz` as an ISO 8601 string in UTC, and `json` parsed.
 */
export type Parameter = string | number | boolean | null | readonly (string | number | boolean | null)[];

export interface Queryable {
  /** Throws the Fault `store_unavailable` when the database cannot be reached or does not answer in time. */
  query<Row>(sql: string, parameters?: readonly Parameter[]): Promise<Row[]>;
}

export interface Database extends Queryable {
  /** Use only `tx` inside `work`: the embedded database has one session, which the transaction holds. */
  transaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
