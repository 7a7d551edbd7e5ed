import { codeOf, type Fault, isFault } from "../../../core/fault.ts";
import type { Database, Parameter, Queryable } from "../database.ts";
import type { Answer, Driver, Session, Statement } from "./driver.ts";
import { READ_ONLY, sqlError, unavailable } from "./faults.ts";
import { decodeRows, encodeParameter } from "./values.ts";

const TIMEOUT_MS = 60_000;
/** How long BEGIN and ROLLBACK may take: they do no work, so silence means an outage. */
const CONTROL_TIMEOUT_MS = 15_000;

type Isolation = "READ COMMITTED" | "REPEATABLE READ READ ONLY";

export interface Transaction extends Queryable {
  script(sql: string, timeoutMs: number): Promise<void>;
}

/** Time-outs, transactions and values are handled here, so that they are the same on every driver. */
export function databaseOn(driver: Driver): Database {
  return {
    async query<Row>(
      sql: string,
      parameters: readonly Parameter[] = [],
      timeoutMs = TIMEOUT_MS,
    ): Promise<Row[]> {
      const statement = { sql, values: parameters.map(encodeParameter) };
      const deadline = performance.now() + timeoutMs;
      const session = await acquire(driver, timeoutMs);
      let broken = false;
      try {
        const answering = session.run(statement);
        return decodeRows(await within(driver, answering, timeoutMs, deadline - performance.now()));
      } catch (error) {
        const failure = outageIfReadOnly(driver, error);
        broken = isFault(failure, "store_unavailable");
        throw failure;
      } finally {
        session.release(broken);
      }
    },
    transaction: (work) => inTransaction(driver, "READ COMMITTED", work),
    snapshot: (work) => inTransaction(driver, "REPEATABLE READ READ ONLY", work),
    close: () => driver.close(),
  };
}

export async function inTransaction<Result>(
  driver: Driver,
  isolation: Isolation,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const session = await acquire(driver, TIMEOUT_MS);
  let outage: Fault | undefined;
  let open = true;
  let previous: Promise<unknown> = Promise.resolve();

  /** Statements take turns, and none is sent once the session's state is unknown. */
  const run = (statement: Statement, timeoutMs: number): Promise<Answer> => {
    const answering = previous.then(async () => {
      if (outage) throw outage;
      return within(driver, session.run(statement), timeoutMs).catch((error: unknown) => {
        const failure = isolation === "READ COMMITTED" ? outageIfReadOnly(driver, error) : error;
        if (isFault(failure, "store_unavailable")) outage = failure;
        throw failure;
      });
    });
    previous = answering.catch(() => {});
    return answering;
  };
  const runIfOpen = (statement: Statement, timeoutMs: number): Promise<Answer> =>
    open ? run(statement, timeoutMs) : Promise.reject(new Error("This transaction has ended."));

  try {
    await run({ sql: `BEGIN ISOLATION LEVEL ${isolation}`, begins: true }, CONTROL_TIMEOUT_MS);
    const result = await work({
      query: async (sql, parameters = [], timeoutMs = TIMEOUT_MS) =>
        decodeRows(await runIfOpen({ sql, values: parameters.map(encodeParameter) }, timeoutMs)),
      script: async (sql, timeoutMs) => void (await runIfOpen({ sql }, timeoutMs)),
    });
    open = false;
    const { command } = await run({ sql: "COMMIT", values: [] }, TIMEOUT_MS);
    if (command !== "COMMIT")
      throw sqlError("25P02", "A statement failed, so its transaction was rolled back.");
    return result;
  } catch (error) {
    open = false;
    await run({ sql: "ROLLBACK" }, CONTROL_TIMEOUT_MS).catch(() => {});
    throw error;
  } finally {
    session.release(outage !== undefined);
  }
}

/** After a failover the old primary still answers. Dropping its connections finds the new one. */
function outageIfReadOnly(driver: Driver, error: unknown): unknown {
  return codeOf(error) === READ_ONLY ? unavailable(driver.name, "it is read-only") : error;
}

function acquire(driver: Driver, timeoutMs: number): Promise<Session> {
  const acquiring = driver.acquire();
  return within(driver, acquiring, timeoutMs).catch((error: unknown) => {
    acquiring.then((late) => late.release(false)).catch(() => {});
    throw error;
  });
}

function within<T>(driver: Driver, promise: Promise<T>, timeoutMs: number, leftMs = timeoutMs): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(unavailable(driver.name, `no answer within ${timeoutMs / 1000} s`));
    // If this process was the slow one, the answer is waiting: read the sockets once more first.
    const timer = setTimeout(() => setImmediate(giveUp), Math.max(leftMs, 1));
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
