import type pg from "pg";
import type { RawResult, Statement } from "./driver.ts";

/** The names of the statements that each connection has prepared. pg keeps this up to date. */
type PreparingConnection = pg.Connection & { parsedStatements: Record<string, string | undefined> };

/**
 * One statement and its answer, as the kind of object that pg takes in place of a query. pg's own copies its options
 * and prepares a parser for each column, which is a tenth of the work of a lone call. Values stay text here anyway.
 */
export class Execution implements pg.Submittable {
  /** pg reads these two. */
  readonly name: string | undefined;
  readonly text: string;
  readonly #values: (string | null)[];
  readonly #result: RawResult = { command: "", fields: [], rows: [] };
  readonly #resolve: (result: RawResult) => void;
  readonly handleError: (error: Error) => void;

  constructor(
    { sql, name, values = [] }: Statement,
    resolve: (result: RawResult) => void,
    reject: (error: Error) => void,
  ) {
    this.name = name;
    this.text = sql;
    this.#values = values;
    this.#resolve = resolve;
    this.handleError = reject;
  }

  submit(connection: pg.Connection): void {
    const { name = "", text } = this;
    connection.stream.cork();
    if (!(connection as PreparingConnection).parsedStatements[name])
      connection.parse({ name, text, types: [] }, true);
    connection.bind({ statement: name, values: this.#values }, true);
    connection.describe({ type: "P" }, true);
    connection.execute({}, true);
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: Pick<RawResult, "fields">): void {
    this.#result.fields = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.#result.rows.push(fields);
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.#result.command = text.split(" ", 1)[0] ?? "";
  }

  handleEmptyQuery(): void {}

  handleReadyForQuery(): void {
    this.#resolve(this.#result);
  }
}
