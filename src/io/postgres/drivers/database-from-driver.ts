// Builds a `Database` on a `Driver`. Timeouts, transactions and the encoding of values are handled here, so
// that they are the same on every driver.
import { retryWhileBusy } from "../../../concurrency/retry.ts";
import { codeOf, type Fault, isFault } from "../../../core/fault.ts";
import { type Database, LockBusy, type PreparedSql, type Queryable, type SqlParameter } from "../database.ts";
import {
  type Driver,
  type DriverSession,
  IDLE_TRANSACTION_MS,
  NO_ROWS,
  type RawResult,
  type Statement,
} from "./driver.ts";
import { IDLE_TIMEOUT, READ_ONLY, sqlError, storeUnavailable } from "./faults.ts";
import { limitDriver } from "./limit.ts";
import { decodeRows, encodeParameter } from "./values.ts";

const TIMEOUT_MS = 60_000;
/** The timeout of BEGIN and ROLLBACK. They do almost no work, so a slow answer means an outage. */
const CONTROL_TIMEOUT_MS = 15_000;
/** Long enough for the server to end a transaction whose process has lost its link. */
const LOCK_TIMEOUT_MS = IDLE_TRANSACTION_MS + 5_000;

type Isolation = "READ COMMITTED" | "REPEATABLE READ READ ONLY";

export interface Transaction extends Queryable {
  script(sql: string, timeoutMs: number): Promise<void>;
}

/** Closing the database closes the driver. */
export function databaseFromDriver(driver: Driver): Database {
  return {
    query: async (sql, parameters = [], timeoutMs = TIMEOUT_MS) =>
      decodeRows(await runAlone(driver, toStatement(sql, parameters), timeoutMs)),
    async transaction(work) {
      const attempt = () =>
        inTransaction(driver, "READ COMMITTED", work).catch((error: unknown) => {
          if (error instanceof LockBusy) return error;
          throw error;
        });
      const result = await retryWhileBusy(attempt, (one) => one instanceof LockBusy, LOCK_TIMEOUT_MS);
      if (!(result instanceof LockBusy)) return result;
      throw storeUnavailable(driver.name, `a lock was not released within ${LOCK_TIMEOUT_MS / 1000} s`);
    },
    readTransaction: (work) => inTransaction(driver, "REPEATABLE READ READ ONLY", work),
    limitedTo: (connections) => databaseFromDriver(limitDriver(driver, connections)),
    close: () => driver.close(),
  };
}

function toStatement(sql: string | PreparedSql, parameters: readonly SqlParameter[]): Statement {
  const values = parameters.map(encodeParameter);
  return typeof sql === "string" ? { sql, values } : { sql: sql.sql, name: sql.name, values };
}

/** Runs one statement outside any transaction. One timeout covers the wait for a session and for the answer. */
async function runAlone(driver: Driver, statement: Statement, timeoutMs: number): Promise<RawResult> {
  let session: DriverSession | undefined;
  let isOver = false;
  let broken = false;
  const running = driver.acquire().then((acquired) => {
    if (!isOver) session = acquired;
    else acquired.release(false);
    return session?.run(statement) ?? NO_ROWS;
  });
  try {
    return await withTimeout(driver, running, timeoutMs);
  } catch (error) {
    const failure = outageIfReadOnly(driver, error);
    broken = isFault(failure, "store_unavailable");
    throw failure;
  } finally {
    isOver = true;
    session?.release(broken);
  }
}

export async function inTransaction<Result>(
  driver: Driver,
  isolation: Isolation,
  work: (tx: Transaction) => Promise<Result>,
  startedAt = performance.now(),
): Promise<Result> {
  const session = await acquire(driver, TIMEOUT_MS);
  let outage: Fault | undefined;
  let open = true;
  let previous: Promise<unknown> = Promise.resolve();

  /** Sends statements one at a time. After an outage the session's state is unknown, so no more are sent. */
  const run = (statement: Statement, timeoutMs: number): Promise<RawResult> => {
    const pending = previous.then(async () => {
      if (outage) throw outage;
      return withTimeout(driver, session.run(statement), timeoutMs).catch((error: unknown) => {
        const failure = isolation === "READ COMMITTED" ? outageIfReadOnly(driver, error) : error;
        if (isFault(failure, "store_unavailable")) outage = failure;
        throw failure;
      });
    });
    previous = pending.catch(() => {});
    return pending;
  };
  const runIfOpen = (statement: Statement, timeoutMs: number): Promise<RawResult> =>
    open ? run(statement, timeoutMs) : Promise.reject(new Error("This transaction has ended."));

  try {
    await run({ sql: `BEGIN ISOLATION LEVEL ${isolation}`, begins: true }, CONTROL_TIMEOUT_MS);
    const result = await work({
      query: async (sql, parameters = [], timeoutMs = TIMEOUT_MS) =>
        decodeRows(await runIfOpen(toStatement(sql, parameters), timeoutMs)),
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
    // The server measures idleness by its wall clock. If it gave up too early by ours, that clock has stepped ahead.
    const endedByClockStep =
      codeOf(outage?.cause) === IDLE_TIMEOUT && performance.now() - startedAt < IDLE_TRANSACTION_MS;
    if (!endedByClockStep) throw error;
  } finally {
    session.release(outage !== undefined);
  }
  return inTransaction(driver, isolation, work, startedAt);
}

/**
 * After a failover, the old primary still answers but is read-only. Treating that as an outage drops the
 * connection, so that the next one can reach the new primary.
 */
function outageIfReadOnly(driver: Driver, error: unknown): unknown {
  return codeOf(error) === READ_ONLY ? storeUnavailable(driver.name, "it is read-only") : error;
}

function acquire(driver: Driver, timeoutMs: number): Promise<DriverSession> {
  const acquiring = driver.acquire();
  return withTimeout(driver, acquiring, timeoutMs).catch((error: unknown) => {
    acquiring.then((late) => late.release(false)).catch(() => {});
    throw error;
  });
}

function withTimeout<T>(driver: Driver, promise: Promise<T>, timeoutMs: number): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(storeUnavailable(driver.name, `no answer within ${timeoutMs / 1000} s`));
    // If the delay was in this process's event loop, the answer may already be waiting in a socket.
    // `setImmediate` lets it be read before giving up.
    const timer = setTimeout(() => setImmediate(giveUp), timeoutMs);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
