import { describe, expect, onTestFinished, test } from "vitest";
import { runSql, startPostgres } from "../../../support/postgres-server.ts";
import { canStepClock } from "../../../support/stepping-clock.ts";
import { eventually } from "../../../support/world.ts";
import { connectTo } from "./stores.ts";

const HOUR = 3_600;

async function serverAnHourBehind() {
  const { url, setClock, stop } = await startPostgres({ fakeClock: true });
  onTestFinished(stop);
  await runSql(url, "create table notes (n int)");
  setClock(-HOUR);
  let attempts = 0;

  /** In the first attempt only, corrects the clock while `tx` is idle, and waits until the server has ended it. */
  async function stepAheadOnce(tx) {
    if (++attempts > 1) return;
    const [{ pid }] = await tx.query("select pg_backend_pid() as pid");
    const sessions = (state) =>
      runSql(url, `select from pg_stat_activity where pid = ${pid} and state like '${state}'`);
    await eventually(() => sessions("idle in transaction")).toHaveLength(1);
    setClock(0);
    // A session looks at its timeouts when its one timer rings, which an earlier timeout may have left running.
    process.kill(pid, "SIGALRM");
    await eventually(() => sessions("%")).toEqual([]);
  }
  return { db: connectTo(url), stepAheadOnce, attempts: () => attempts };
}

describe.runIf(canStepClock)("when a step of the clock makes the server end a transaction as idle,", () => {
  test("a read is run again", async () => {
    const { db, stepAheadOnce, attempts } = await serverAnHourBehind();

    const rows = await db.readTransaction(async (tx) => {
      await stepAheadOnce(tx);
      return tx.query("select count(*) from notes");
    });

    expect([rows, attempts()]).toEqual([[{ count: 0 }], 2]);
  });

  test("a write that had only its commit left is run again, and counts once", async () => {
    const { db, stepAheadOnce, attempts } = await serverAnHourBehind();

    await db.transaction(async (tx) => {
      await tx.query("insert into notes values (1)");
      await stepAheadOnce(tx);
    });

    expect([await db.query("select n from notes"), attempts()]).toEqual([[{ n: 1 }], 2]);
  });
});
