import { describe, expect, test } from "vitest";
import { grant } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { runSql } from "../../support/postgres-server.ts";
import { callAs, dispatching } from "../../support/runs.ts";
import { eventually } from "../../support/world.ts";
import { ownServer, stall, tracked } from "./sessions.ts";

async function health(broker) {
  const up = /^toolgrant_database_up (\d)/m.exec(await broker.metrics())?.[1];
  return [(await fetch(`${broker.url}/readyz`)).status, up];
}

const errorsOf = (broker) =>
  broker.logs().flatMap(({ level, error }) => (level === "error" ? error.message : []));

describe.runIf(hasPostgres)("the probes fail, and the log says why once,", () => {
  test("while the database is read-only, even before any call", async () => {
    const { postgres, place } = await ownServer();
    const {
      brokers: [broker],
      read,
      ana,
    } = await dispatching({ world: place, grants: [grant()] });
    const setReadOnly = async (value) => {
      await runSql(postgres.url, `alter system set default_transaction_read_only = ${value}`);
      await runSql(postgres.url, "select pg_reload_conf()");
    };

    await setReadOnly("on");
    await eventually(() => health(broker)).toEqual([503, "0"]);
    expect([await read(ana), await read(ana)]).toEqual(["store_unavailable", "store_unavailable"]);
    expect(errorsOf(broker)).toEqual([expect.stringContaining("it is read-only")]);

    await setReadOnly("off");
    await eventually(() => health(broker)).toEqual([200, "1"]);
    expect(await read(ana)).toBe("ok");
  });

  test("while the trail cannot grow, and recover with no call and no trace", async () => {
    const {
      world,
      brokers: [broker],
      read,
      ana,
    } = await dispatching({ grants: [grant()] });
    const rows = () =>
      world.sql("select (select count(*) from events) as events, count(*) as open from open_calls");
    const before = await rows();
    // PostgreSQL raises this when a table needs another page and the disk has none.
    await world.sql(
      `create function no_room() returns trigger language plpgsql as $$
       begin raise disk_full using message = 'could not extend file: No space left on device'; end $$`,
    );
    await world.sql("create trigger no_room before insert on events for each row execute function no_room()");

    expect([await read(ana), await read(ana)]).toEqual(["store_unavailable", "store_unavailable"]);
    expect([await health(broker), await health(broker)]).toEqual(Array(2).fill([503, "0"]));
    expect(errorsOf(broker)).toEqual([expect.stringContaining("No space left on device")]);

    await world.sql("drop trigger no_room on events");
    expect(await health(broker)).toEqual([200, "1"]);
    expect(broker.logs().at(-1).msg).toBe("The database records calls again.");
    expect(await rows()).toEqual(before);
  });

  test("while the role may not write receipts", async () => {
    const {
      world,
      brokers: [broker],
    } = await dispatching();

    await world.sql("revoke insert (key_id) on events from test_broker");

    expect(await health(broker)).toEqual([503, "0"]);
    expect(errorsOf(broker)).toEqual([expect.stringContaining("permission denied for table events")]);
  });
});

/** Ends each connection that waits for `table`, until the call is answered. The broker's timers may wait for it too. */
async function endWaitersUntil(world, table, call) {
  const reply = tracked(call);
  await eventually(async () => {
    await world.sql(
      `select pg_terminate_backend(pid) from pg_locks where not granted and relation = '${table}'::regclass
       and database = (select oid from pg_database where datname = current_database())`,
    );
    return reply.isDone;
  }).toBe(true);
  return (await reply.result).code;
}

describe.runIf(hasPostgres)("the log says once why calls were refused", () => {
  test.each([
    ["when a key could not be looked up", "keys", "ben"],
    ["when the state could not be reloaded", "holds", "ana"],
  ])("%s", async (_, table, subject) => {
    const {
      world,
      brokers: [broker],
      ana,
    } = await dispatching({ grants: [grant()] });
    const keys = { ana, ben: await world.admin("key_create", { subject: "ben", groups: ["payments"] }) };
    const read = (key) => callAs(broker, key, "get_issue", { key: "PAY-1" });
    const fail = () => endWaitersUntil(world, table, read(keys[subject]));
    await read(ana);
    const release = await stall(world, `lock ${table}`);
    await world.sql("update versions set version = gen_random_uuid() where name = 'holds'");

    expect([await fail(), await fail()]).toEqual(["store_unavailable", "store_unavailable"]);
    await release();

    await eventually(() => read(keys[subject])).toMatchObject({ code: "ok" });
    expect(errorsOf(broker)).toEqual([expect.stringContaining("terminating connection")]);
  });
});
