import type { PGlite } from "@electric-sql/pglite";
import { createSemaphore } from "../../../../concurrency/semaphore.ts";
import {
  type Driver,
  type DriverSession,
  IDLE_TRANSACTION_MS,
  NO_ROWS,
  type RawResult,
  type Statement,
} from "../driver.ts";
import { storeUnavailable, translateDriverError } from "../faults.ts";

const VACUUM_INTERVAL_MS = 10 * 60_000;

/**
 * A driver for PGlite in this process. PGlite has one session, which callers get in the order in which they
 * asked.
 */
export function localDriver(pglite: PGlite, name: string): Driver {
  const takeTurn = createSemaphore(1);
  const acquire = async (): Promise<DriverSession> => createSession(pglite, name, await takeTurn());

  // PGlite has no background workers: without this, dead rows and the write-ahead log only grow.
  const vacuumTimer = setInterval(async () => {
    const session = await acquire();
    for (const sql of ["VACUUM (ANALYZE)", "CHECKPOINT"]) await session.run({ sql }).catch(() => {});
    session.release(false);
  }, VACUUM_INTERVAL_MS).unref();

  return {
    name,
    acquire,
    async close() {
      clearInterval(vacuumTimer);
      const endTurn = await takeTurn();
      await pglite.close().finally(endTurn);
    },
  };
}

function createSession(pglite: PGlite, name: string, endTurn: () => void): DriverSession {
  let ended = false;
  let idle: NodeJS.Timeout | undefined;
  const rollBack = async (): Promise<void> => {
    if (pglite.isInTransaction()) await pglite.exec("ROLLBACK");
  };
  const release = (): void => {
    if (ended) return;
    ended = true;
    clearTimeout(idle);
    rollBack().then(endTurn, endTurn);
  };
  return {
    async run(statement) {
      if (ended) throw storeUnavailable(name, "a transaction was idle for too long, and was rolled back");
      clearTimeout(idle);
      try {
        return await send(pglite, statement);
      } catch (error) {
        throw translateDriverError(error, name);
      } finally {
        if (!ended) idle = setTimeout(release, IDLE_TRANSACTION_MS);
      }
    },
    release,
  };
}

async function send(pglite: PGlite, { sql, values }: Statement): Promise<RawResult> {
  if (values === undefined) {
    await pglite.exec(sql);
    return NO_ROWS;
  }
  const {
    command = "",
    fields,
    rows,
  } = await pglite.query<(string | null)[]>(sql, values, { rowMode: "array" });
  return { command, fields, rows };
}
