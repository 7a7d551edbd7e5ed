import { describe, expect, test } from "vitest";
import { writeJournal } from "../../../src/io/postgres/tables/admission.ts";
import { createGate } from "../../support/gate.ts";
import { grant } from "../../support/manifests.ts";
import { databaseEnvironment, hasPostgres } from "../../support/postgres.ts";
import { runSql } from "../../support/postgres-server.ts";
import { callAs, dispatching, tally } from "../../support/runs.ts";
import { text } from "../../support/upstream.ts";
import { createWorld } from "../../support/world.ts";

const WRONG = {
  default_transaction_isolation: "repeatable read",
  synchronous_commit: "off",
  DateStyle: "German",
  array_nulls: "off",
  standard_conforming_strings: "off",
  extra_float_digits: "-10",
};

async function databaseWith(settings) {
  const database = await databaseEnvironment("postgres", { migrated: true });
  const url = database.TOOLGRANT_DATABASE_URL;
  for (const [name, value] of Object.entries(settings))
    await runSql(url, `alter database ${new URL(url).pathname.slice(1)} set ${name} = '${value}'`);
  return database;
}

describe.runIf(hasPostgres)("a database with other settings than toolgrant relies on", () => {
  test("has them pinned, so that two brokers send only one of two identical writes", async () => {
    let gate;
    const { world, brokers, ana } = await dispatching({
      world: { database: await databaseWith(WRONG) },
      upstream: { tools: { create_issue: { run: () => gate.hold(text("made")) } } },
      grants: [grant("writes", { tools: ["create_issue"] })],
      brokers: 2,
    });

    const replies = [];
    for (let pair = 0; pair < 20; pair++) {
      gate = createGate();
      const both = brokers.map((broker) => callAs(broker, ana, "create_issue", { title: `Pair ${pair}` }));
      await Promise.race(both);
      gate.open();
      replies.push(...(await Promise.all(both)));
    }

    expect(tally(replies)).toEqual({ ok: 20, run_blocked: 20 });
    expect(await world.sql("show synchronous_commit")).toEqual([{ synchronous_commit: "on" }]);
    expect((await world.run("audit", "verify")).code).toBe(0);
  });

  test("keeps a stricter synchronous_commit", async () => {
    const world = await createWorld({ database: await databaseWith({ synchronous_commit: "remote_apply" }) });

    expect(await world.sql("show synchronous_commit")).toEqual([{ synchronous_commit: "remote_apply" }]);
  });

  test.for([
    ...Object.entries(WRONG).map(([name, value]) => [name, value, "true"]),
    ["session_replication_role", "replica", "false"],
  ])("is refused at start and by doctor where %s cannot be pinned", async ([name, value, pooler]) => {
    const database = await databaseWith({ [name]: value });
    const world = await createWorld({ database, env: { TOOLGRANT_DATABASE_POOLER: pooler } });

    const [started, checked] = [await world.run("broker", "--listen", "0"), await world.run("doctor")];

    expect([started.code, checked.code]).toEqual([1, 1]);
    for (const said of [started.stderr, checked.stdout])
      expect(said).toMatch(new RegExp(`its ${name} is "${value}.*ALTER DATABASE … SET ${name}`, "s"));
  });

  test("admits no call with a guard if its isolation changes behind a pooler", async () => {
    const world = await createWorld();
    const request = { version: "", keyId: undefined, runId: undefined, guard: { locks: ["a"] } };

    const admitting = (await world.client()).local.control.db.readTransaction((tx) =>
      writeJournal(tx, [request], []),
    );

    await expect(admitting).rejects.toMatchObject({
      code: "store_unavailable",
      message: expect.stringContaining("default_transaction_isolation must be read committed"),
    });
  });
});
