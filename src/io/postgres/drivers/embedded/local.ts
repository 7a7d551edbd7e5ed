import type { PGlite } from "@electric-sql/pglite";
import {
  type Answer,
  type Driver,
  IDLE_TRANSACTION_MS,
  NO_ROWS,
  type Session,
  type Statement,
} from "../driver.ts";
import { translate, unavailable } from "../faults.ts";

const UPKEEP_MS = 10 * 60_000;

/** PGlite in this process. It has one session, which callers get in the order in which they asked. */
export function localDriver(pglite: PGlite, name: string): Driver {
  let last = Promise.resolve();
  const takeTurn = (): Promise<() => void> =>
    new Promise((begin) => {
      last = last.then(() => new Promise((end) => begin(end)));
    });
  const acquire = async (): Promise<Session> => sessionOn(pglite, name, await takeTurn());

  // PGlite has no background workers: without this, dead rows and the write-ahead log only grow.
  const upkeep = setInterval(async () => {
    const session = await acquire();
    for (const sql of ["VACUUM (ANALYZE)", "CHECKPOINT"]) await session.run({ sql }).catch(() => {});
    session.release(false);
  }, UPKEEP_MS).unref();

  return {
    name,
    acquire,
    async close() {
      clearInterval(upkeep);
      const endTurn = await takeTurn();
      await pglite.close().finally(endTurn);
    },
  };
}

function sessionOn(pglite: PGlite, name: string, endTurn: () => void): Session {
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
      if (ended) throw unavailable(name, "a transaction was idle for too long, and was rolled back");
      clearTimeout(idle);
      try {
        return await send(pglite, statement);
      } catch (error) {
        throw translate(error, name);
      } finally {
        if (!ended) idle = setTimeout(release, IDLE_TRANSACTION_MS);
      }
    },
    release,
  };
}

async function send(pglite: PGlite, { sql, values }: Statement): Promise<Answer> {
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
