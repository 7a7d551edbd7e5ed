import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { databaseFromDriver } from "../../../../src/io/postgres/drivers/database-from-driver.ts";
import { openEmbedded } from "../../../../src/io/postgres/drivers/embedded/embedded.ts";
import { databaseExists } from "../../../../src/io/postgres/open.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { databaseEnvironment } from "../../../support/postgres.ts";
import { startCommand } from "./processes.ts";
import { closedAfterTest, failureOf } from "./stores.ts";

const newHome = async () => (await databaseEnvironment("embedded")).TOOLGRANT_HOME;
const open = async (home, options) => closedAfterTest(databaseFromDriver(await openEmbedded(home, options)));

async function serve(home) {
  const holder = startCommand("serve", home);
  await holder.ready;
  return holder;
}

test("after a creation is killed half-way, commands that start at once create one private database", async () => {
  const home = join(temporaryFolder(), "a long name ".repeat(10), "state");
  const creator = startCommand("serve", home);
  await vi.waitUntil(() => existsSync(join(home, "database.new/base")), { timeout: 60_000, interval: 5 });
  await creator.kill();
  expect(databaseExists({ home })).toBe(false);

  const commands = [1, 2, 3, 4].map(() => startCommand("count", home).exited);
  expect(await Promise.all(commands)).toEqual([0, 0, 0, 0]);
  expect(databaseExists({ home })).toBe(true);
  expect(await (await open(home)).query("SELECT count(*) FROM counts")).toEqual([{ count: 4 }]);
  expect(readdirSync(home).sort()).toEqual(["database", "lock"]);
  const modes = [".", "database", "lock", "lock/6"].map((name) => statSync(join(home, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700, 0o700, 0o600]);
}, 180_000);

test("a command waits for one that does not share, and says so once", async () => {
  const home = await newHome();
  const first = await open(home);
  await first.query("CREATE TABLE notes AS SELECT 1 AS n");
  const onWait = vi.fn(() => first.close());
  const second = await open(home, { onWait });

  expect(onWait.mock.calls).toEqual([[expect.stringContaining(`process ${process.pid}`)]]);
  expect(await second.query("SELECT n FROM notes")).toEqual([{ n: 1 }]);
});

test("a stopped holder is waited for but never robbed, and serves again when resumed", async () => {
  const home = await newHome();
  const holder = await serve(home);
  const client = await open(home);
  holder.child.kill("SIGSTOP");

  expect(await failureOf(open(home, { waitMs: 200 }))).toMatchObject({
    code: "store_unavailable",
    message: expect.stringContaining(`Gave up waiting for process ${holder.child.pid}`),
  });
  expect(await failureOf(client.query("SELECT 1", [], 200))).toMatchObject({ code: "store_unavailable" });
  holder.child.kill("SIGCONT");
  expect(await client.query("SELECT 1 AS up")).toEqual([{ up: 1 }]);
});

test("when the holder is killed, its client loses only the open transaction, and takes over", async () => {
  const home = await newHome();
  const holder = await serve(home);
  const client = await open(home);
  await client.query("CREATE TABLE notes AS SELECT 1 AS n");
  const interrupted = client.transaction(async (tx) => {
    await tx.query("INSERT INTO notes VALUES (2)");
    await holder.kill();
  });

  expect(await failureOf(interrupted)).toMatchObject({ code: "store_unavailable" });
  const reads = [1, 2, 3].map(() => client.query("SELECT n FROM notes"));
  expect(await Promise.all(reads)).toEqual([[{ n: 1 }], [{ n: 1 }], [{ n: 1 }]]);
});

test("a client follows a restarted holder, and one that is killed in a transaction is rolled back", async () => {
  const home = await newHome();
  const first = await open(home, { share: true });
  const client = await open(home);
  await first.close();
  await open(home, { share: true });
  await client.query("CREATE TABLE notes (n int)");

  const stalled = startCommand("stall", home);
  await stalled.ready;
  await stalled.kill();
  expect(await client.query("SELECT n FROM notes", [], 8_000)).toEqual([]);
});

test("a data directory of another version, or a damaged one, is refused and left as it is", async () => {
  const home = await newHome();
  const version = join(home, "database/PG_VERSION");
  rmSync(join(home, "database/global/pg_control"));
  expect(await failureOf(open(home))).toMatchObject({ code: "store_damaged" });
  writeFileSync(version, "16\n");
  expect(await failureOf(open(home))).toMatchObject({
    code: "store_incompatible",
    message: expect.stringContaining("PostgreSQL 16"),
  });
  rmSync(version);
  expect(await failureOf(open(home))).toMatchObject({ code: "store_damaged" });
  expect(existsSync(version)).toBe(false);
});

test("a home that cannot be a folder is named in the fault", async () => {
  const home = join(temporaryFolder({ file: "" }), "file");
  expect(await failureOf(open(home))).toMatchObject({
    message: expect.stringContaining(home),
    hint: expect.stringContaining("TOOLGRANT_HOME"),
  });
});
