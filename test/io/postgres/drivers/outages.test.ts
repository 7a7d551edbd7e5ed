import { once } from "node:events";
import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { translateDriverError } from "../../../../src/io/postgres/drivers/faults.ts";
import { poolDriver } from "../../../../src/io/postgres/drivers/pool.ts";
import { createDatabase, hasPostgres } from "../../../support/postgres.ts";
import { runSql, startPostgres } from "../../../support/postgres-server.ts";
import { connectTo, failureOf } from "./stores.ts";

const UNAVAILABLE = { code: "store_unavailable" };
const changed = (url, parts) => Object.assign(new URL(url), parts).href;

/** A relay in front of the test's database that can drop every byte, as a dead network does. */
async function startRelay(url) {
  const relay = { silent: false };
  const sockets = [];
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from);
      from.on("data", (chunk) => relay.silent || to.write(chunk)).on("error", () => {});
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return Object.assign(relay, { url: changed(url, { port: server.address().port }) });
}

test.each([
  "127.0.0.1:5432/toolgrant",
  "mysql://app:s3cret@127.0.0.1/toolgrant",
  "host=127.0.0.1 password=s3cret",
  "postgres://app:s3cret@127.0.0.1:port/toolgrant",
  "postgres://app:12/s3cret@127.0.0.1/toolgrant",
  "postgres://app:12#s3cret@127.0.0.1/toolgrant",
  "postgres://app:12?s3cret@127.0.0.1/toolgrant",
  "postgres://app:s3cret@127.0.0.1/toolgrant?sslmode=verify-full&sslrootcert=missing.pem",
])("the URL %s is refused without being quoted", async (url) => {
  const failure = await failureOf(Promise.resolve(url).then(poolDriver));
  expect(failure).toMatchObject({
    code: "invalid_setting",
    message: expect.stringContaining("TOOLGRANT_DATABASE_URL"),
  });
  expect(inspect(failure)).not.toContain("s3cret");
});

test.each([
  ["SASL authentication failed", "store_login_refused"],
  ["no such database: absent", "store_missing"],
  ["query_wait_timeout", "store_unavailable"],
])("PgBouncer's error %j becomes %s", (message, code) => {
  const error = Object.assign(new Error(message), { severity: "FATAL", code: "08P01" });
  expect(translateDriverError(error, "the database")).toMatchObject({ code });
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("a restart or a crash fails what is in flight, and the pool recovers by itself", async () => {
    const server = await startPostgres();
    onTestFinished(server.stop);
    const db = connectTo(server.url);
    for (const signal of ["SIGINT", "SIGQUIT"]) {
      await Promise.all([1, 2, 3, 4].map(() => db.query("SELECT 1")));
      const running = failureOf(db.query("SELECT pg_sleep(60)"));
      const checkedOut = failureOf(db.transaction(() => server.halt(signal)));
      expect([await running, await checkedOut]).toMatchObject([UNAVAILABLE, UNAVAILABLE]);

      const down = await failureOf(db.query("SELECT 1"));
      expect(down).toMatchObject(UNAVAILABLE);
      expect(down.message).toContain(`"postgres" at 127.0.0.1:${server.port}`);
      expect(inspect(down)).not.toContain(new URL(server.url).password);

      await server.restart();
      expect(await db.query("SELECT 1 AS up")).toEqual([{ up: 1 }]);
    }
  });

  test("a silent database times out while querying, connecting and in a transaction, and can be closed", async () => {
    const relay = await startRelay(await createDatabase());
    const db = connectTo(relay.url);
    await db.query("SELECT 1");
    relay.silent = true;
    expect(await failureOf(db.query("SELECT 1", [], 100))).toMatchObject(UNAVAILABLE);
    expect(await failureOf(db.query("SELECT 1", [], 100))).toMatchObject(UNAVAILABLE);

    relay.silent = false;
    const cutOff = db.transaction((tx) => {
      relay.silent = true;
      return tx.query("SELECT 1", [], 100);
    });
    expect(await failureOf(cutOff)).toMatchObject(UNAVAILABLE);

    relay.silent = false;
    expect(await db.query("SELECT 1 AS up")).toEqual([{ up: 1 }]);
    relay.silent = true;
    await db.close();
  });

  test("a read-only database is an outage, which ends on a new connection", async () => {
    const url = await createDatabase();
    const setReadOnly = (value) =>
      runSql(
        changed(url, { pathname: "postgres" }),
        `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_read_only = ${value}`,
      );
    const db = connectTo(url);
    const write = (on) => on.query("CREATE TABLE notes ()");
    await setReadOnly(true);
    expect(await failureOf(write(db))).toMatchObject({
      ...UNAVAILABLE,
      message: expect.stringContaining("read-only"),
    });
    expect(await failureOf(db.transaction(write))).toMatchObject(UNAVAILABLE);
    await setReadOnly(false);
    expect(await write(db)).toEqual([]);
  });

  test("a wrong password, a missing database and a missing privilege each have their own fault", async () => {
    // A private server asks for SCRAM, as PostgreSQL does by default.
    const { url, stop } = await startPostgres();
    onTestFinished(stop);
    const role = "reader";
    await runSql(url, `CREATE TABLE notes (); CREATE ROLE ${role} LOGIN PASSWORD 'p/s@3#cret'`);
    const attempt = (parts) => failureOf(connectTo(`${changed(url, parts)}\n`).query("SELECT * FROM notes"));
    const failures = [
      await attempt({ password: "s3cret" }),
      await attempt({ password: "" }),
      await attempt({ pathname: "absent" }),
      await attempt({ username: role, password: "p/s@3#cret" }),
    ];

    expect(failures).toMatchObject([
      { code: "store_login_refused" },
      { code: "store_login_refused", message: expect.stringContaining("wants a password") },
      { code: "store_missing", hint: expect.stringContaining("createdb") },
      { code: "store_forbidden", message: expect.stringContaining("table notes") },
    ]);
    expect(inspect(failures)).not.toContain("cret");
  });
});
