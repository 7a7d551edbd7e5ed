import { describe, expect, onTestFinished, test, vi } from "vitest";
import { databaseFromDriver } from "../../../../src/io/postgres/drivers/database-from-driver.ts";
import { poolDriver } from "../../../../src/io/postgres/drivers/pool.ts";
import { createGate } from "../../../support/gate.ts";
import { databaseEnvironment, hasPostgres } from "../../../support/postgres.ts";
import { closedAfterTest, failureOf, openEmpty, ROUTES } from "./stores.ts";

async function openWithNotes(route) {
  const db = await openEmpty(route);
  await db.query("CREATE TABLE notes (n int PRIMARY KEY)");
  const notes = async () => (await db.query("SELECT n FROM notes ORDER BY n")).map(({ n }) => n);
  return { db, notes };
}

const add = (db, n, timeoutMs) => db.query("INSERT INTO notes VALUES ($1)", [n], timeoutMs);

describe.each(ROUTES)("on %s", (route) => {
  test("a transaction commits whole or not at all, whatever runs beside it", async () => {
    const { db, notes } = await openWithNotes(route);
    const attempts = [0, 10, 20, 30].flatMap((n) => [
      db.transaction(async (tx) => {
        await Promise.all([add(tx, n), add(tx, n + 1)]);
        if (n >= 20) throw new Error("changed my mind");
        return n;
      }),
      add(db, n + 5),
    ]);
    const results = await Promise.allSettled(attempts);

    expect(results[2].value).toBe(10);
    expect(results[4].reason.message).toBe("changed my mind");
    expect(await notes()).toEqual([0, 1, 5, 10, 11, 15, 25, 35]);
  });

  test("misuse of a transaction is an error, never a silent success", async () => {
    const { db, notes } = await openWithNotes(route);
    const swallowing = db.transaction(async (tx) => {
      await add(tx, 1);
      await add(tx, 1).catch(() => {});
    });
    expect(await failureOf(swallowing)).toMatchObject({ code: "25P02" });
    expect(await failureOf(db.readTransaction((tx) => add(tx, 2)))).toMatchObject({ code: "25006" });
    await expect(add(await db.transaction(async (tx) => tx), 3)).rejects.toThrow("has ended");
    expect(await notes()).toEqual([]);
  });

  test("a statement that times out behind a lock does not run once the lock is free", async () => {
    const { db, notes } = await openWithNotes(route);
    const gate = createGate();
    const locking = db.transaction(async (tx) => gate.hold(await tx.query("LOCK notes")));
    await gate.reached;
    const failure = await failureOf(add(db, 1, 300));
    if (route === "postgres")
      await expect
        .poll(() => db.query("SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'notes'::regclass"), {
          timeout: 8_000,
        })
        .toEqual([]);
    // The holder is in this process: let it see the connection close.
    if (route === "socket") await failureOf(db.query("SELECT 1", [], 20));
    gate.open();
    await locking;

    expect(failure).toMatchObject({ code: "store_unavailable", message: expect.stringContaining("0.3 s") });
    expect(await notes()).toEqual([]);
  });

  test("an idle transaction is rolled back, and what it sends afterwards does not run", async () => {
    const { db, notes } = await openWithNotes(route);
    const gate = createGate();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => vi.useRealTimers());
    const idling = db.transaction(async (tx) => {
      await add(tx, 1);
      if (route === "postgres") {
        const setting = "idle_in_transaction_session_timeout";
        expect(await tx.query(`SHOW ${setting}`)).toEqual([{ [setting]: "10s" }]);
        await tx.query(`SET LOCAL ${setting} = 50`);
      }
      await gate.hold();
      await add(tx, 2).catch(() => {});
      await add(tx, 3).catch(() => {});
    });
    await Promise.race([gate.reached, idling]);
    vi.advanceTimersByTime(10_000);
    await add(db, 1);
    gate.open();

    expect(await failureOf(idling)).toMatchObject({ code: "store_unavailable" });
    expect(await notes()).toEqual([1]);
  });
});

test.runIf(hasPostgres)("a snapshot does not see what commits while it runs", async () => {
  const { db, notes } = await openWithNotes("postgres");
  const seen = await db.readTransaction(async (tx) => {
    await tx.query("SELECT n FROM notes");
    await add(db, 1);
    return tx.query("SELECT n FROM notes");
  });
  expect([seen, await notes()]).toEqual([[], [1]]);
});

test.runIf(hasPostgres)(
  "behind a pooler, no setting or prepared statement is left on a connection",
  async () => {
    const { TOOLGRANT_DATABASE_URL: url } = await databaseEnvironment("postgres");
    const [db, direct] = [true, false].map((pooler) =>
      closedAfterTest(databaseFromDriver(poolDriver(url, {}, pooler))),
    );
    for (const one of [db, direct]) await one.query({ name: "one", sql: "SELECT 1" });
    const session = `SELECT pg_backend_pid() AS pid, (SELECT count(*) FROM pg_prepared_statements) AS prepared,
    ARRAY(SELECT name FROM pg_settings WHERE source IN ('session', 'client') ORDER BY name) AS settings`;
    const [{ pid }] = await db.transaction((tx) => tx.query(session));
    expect(await db.query(session)).toEqual([
      { pid, prepared: 0, settings: ["application_name", "client_encoding"] },
    ]);
    expect(await direct.query(session)).toMatchObject([{ prepared: 1 }]);
  },
);

test("the embedded database vacuums and checkpoints by itself", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const { db } = await openWithNotes("embedded");
  await db.query("INSERT INTO notes SELECT generate_series(1, 1000)");
  await db.query("DELETE FROM notes");
  const state = "SELECT pg_relation_size('notes') AS bytes, checkpoint_lsn FROM pg_control_checkpoint()";
  const [before] = await db.query(state);
  vi.advanceTimersByTime(10 * 60_000);
  const [after] = await db.query(state);

  expect(after.bytes).toBeLessThan(before.bytes);
  expect(after.checkpoint_lsn).not.toBe(before.checkpoint_lsn);
});
