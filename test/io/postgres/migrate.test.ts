import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { databaseFromDriver } from "../../../src/io/postgres/drivers/database-from-driver.ts";
import { poolDriver } from "../../../src/io/postgres/drivers/pool.ts";
import { migrate } from "../../../src/io/postgres/migrate.ts";
import { openDatabase } from "../../../src/io/postgres/open.ts";
import { readSettings } from "../../../src/io/settings.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createDatabase, databaseEnvironment, hasPostgres, STORES } from "../../support/postgres.ts";
import { runSql } from "../../support/postgres-server.ts";
import { closedAfterTest, failureOf, openDriver, ROUTES } from "./drivers/stores.ts";

const STEPS = [
  "CREATE TABLE notes (n int);\nINSERT INTO notes VALUES (1);\n",
  "INSERT INTO notes VALUES (2);\n",
  "INSERT INTO notes VALUES (3);\n",
];

/** A release's migrations, installed under a path that looks like a glob. */
function release(...steps) {
  const folder = "Program Files (x86) [a] {b,c} é*";
  const files = steps.map((sql, index) => [`${folder}/00${index + 1}.do.step.sql`, sql]);
  return join(temporaryFolder({ ...Object.fromEntries(files), [`${folder}/README`]: "" }), folder);
}

const version = (n) => release(...STEPS.slice(0, n));
const notesOf = async (driver) =>
  (await databaseFromDriver(driver).query("SELECT n FROM notes ORDER BY n")).map(({ n }) => n);

describe.each(ROUTES)("on %s", (route) => {
  test("each migration runs once however many start together, and only the release before still opens", async () => {
    const driver = await openDriver(route);
    expect(await migrate(driver, version(1))).toEqual({ from: 0, to: 1 });
    const results = await Promise.all([1, 2, 3, 4].map(() => migrate(driver, version(3))));

    expect(results.map(({ from, to }) => `${from}-${to}`).sort()).toEqual(["1-3", "3-3", "3-3", "3-3"]);
    expect(await notesOf(driver)).toEqual([1, 2, 3]);
    expect(await migrate(driver, version(2))).toEqual({ from: 3, to: 3 });
    expect(await failureOf(migrate(driver, version(1)))).toMatchObject({ code: "schema_too_new" });
  });

  test("a failing, edited or missing migration changes nothing, and CRLF is no edit", async () => {
    const driver = await openDriver(route);
    await migrate(driver, version(1));
    const failures = [
      await failureOf(migrate(driver, release(STEPS[0], STEPS[1], "SELECT 1/0"))),
      await failureOf(migrate(driver, release(`${STEPS[0]}-- edited`, STEPS[1]))),
      await failureOf(migrate(driver, release())),
      await failureOf(migrate(driver, join(release(), "absent"))),
    ];

    expect(failures).toMatchObject(
      ["division by zero", "migration 1 was edited", "no migrations", "no migrations"].map((cause) => ({
        code: "migration_failed",
        message: expect.stringContaining(cause),
      })),
    );
    expect(await notesOf(driver)).toEqual([1]);
    expect(await migrate(driver, release(STEPS[0].replaceAll("\n", "\r\n"), STEPS[1]))).toEqual({
      from: 1,
      to: 2,
    });
  });
});

test.each(STORES)("opening %s applies the shipped migrations, once", async (store) => {
  const settings = readSettings(await databaseEnvironment(store));
  const first = closedAfterTest(await openDatabase(settings, { share: true }));
  const second = closedAfterTest(await openDatabase(settings));

  expect(first).toMatchObject({ embedded: store === "embedded", migration: { from: 0 } });
  expect(first.migration.to).toBeGreaterThan(0);
  expect(second.migration).toEqual({ from: first.migration.to, to: first.migration.to });
});

test("a current schema costs one statement", async () => {
  const driver = await openDriver(STORES[0]);
  await migrate(driver, version(2));
  const sent = vi.fn();
  const acquire = async () => {
    const session = await driver.acquire();
    return { ...session, run: sent.mockImplementation(session.run) };
  };
  await migrate({ ...driver, acquire }, version(2));
  expect(sent).toHaveBeenCalledOnce();
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("many connections create the schema at once, beside another schema's version table", async () => {
    const url = await createDatabase();
    await runSql(
      url,
      `CREATE SCHEMA staging; CREATE TABLE staging.toolgrant_schema AS SELECT 9 AS version;
      ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_isolation = serializable`,
    );
    const drivers = Array.from({ length: 8 }, () => closedAfterTest(poolDriver(url)));
    const results = await Promise.all(drivers.map((driver) => migrate(driver, version(3))));

    expect(results.filter(({ from }) => from !== 3)).toEqual([{ from: 0, to: 3 }]);
    expect(await notesOf(drivers[0])).toEqual([1, 2, 3]);
  });

  test("a role that may not migrate is sent to the owner, and opens a current schema", async () => {
    const url = await createDatabase();
    const role = `broker_${new URL(url).pathname.slice(1)}`;
    await runSql(
      url,
      `CREATE ROLE ${role} LOGIN PASSWORD 'x'; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
      ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ${role}`,
    );
    const broker = closedAfterTest(
      poolDriver(Object.assign(new URL(url), { username: role, password: "x" }).href),
    );
    const sentToOwner = { code: "migration_required", hint: expect.stringContaining("toolgrant migrate") };

    expect(await failureOf(migrate(broker, version(1)))).toMatchObject(sentToOwner);
    await migrate(closedAfterTest(poolDriver(url)), version(1));
    expect(await migrate(broker, version(1))).toEqual({ from: 1, to: 1 });
    expect(await failureOf(migrate(broker, version(2)))).toMatchObject(sentToOwner);
  });
});
