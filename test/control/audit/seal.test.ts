import { randomBytes } from "node:crypto";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { sealEvents } from "../../../src/control/audit/seal.ts";
import { toolgrant } from "../../support/in-process.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { eventually, governedTracker } from "../../support/world.ts";
import { ACT, trailWorld } from "./trail.ts";

async function openTransaction(world, sql) {
  const client = new pg.Client(world.env.TOOLGRANT_DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`begin; ${sql}`);
  return client;
}

const sealed = async (world) => (await world.sql("select seq from seals order by seq")).map(({ seq }) => seq);

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("an event that commits late is waited for, and a number that is never used is passed", async () => {
    const world = await trailWorld();
    await world.acts(1);
    const late = await openTransaction(world, ACT);
    const lost = await openTransaction(world, ACT);
    await openTransaction(world, "update sync set requested = 1; select from events");
    await world.acts(1);

    const [first] = await Promise.all([world.verify(), world.acts(1)]);
    expect(await sealed(world)).toEqual([1]);
    expect(first).toMatchObject({ valid: true, verified: 1, unsealed: 2 });
    await late.query("commit");
    await lost.query("rollback");

    expect(await world.verify(first.head)).toMatchObject({ valid: true, unsealed: 0 });
    expect(await sealed(world)).toEqual([1, 2, 4, 5]);
  });

  test("racing sealers skip nothing while writers commit out of order and roll back", async () => {
    const world = await trailWorld();
    const clients = await Promise.all([0, 1, 2, 3, 4, 5].map(() => openTransaction(world, "")));
    let writing = true;
    const sealing = [1, 2].map(async () => {
      let count = 0;
      while (writing) count += await sealEvents(world.db);
      return count;
    });

    await Promise.all(
      clients.map(async (client, index) => {
        for (let turn = 0; turn < 100; turn++) {
          await client.query(ACT);
          for (let trip = 0; trip < (turn + index) % 4; trip++) await client.query("select 1");
          await client.query(turn % 5 === 0 ? "rollback and chain" : "commit and chain");
        }
      }),
    ).finally(() => {
      writing = false;
    });
    const [one, other] = await Promise.all(sealing);

    expect(one + other).toBeGreaterThan(0);
    expect(await world.verify()).toMatchObject({ valid: true, verified: 480, sealedNow: 480 - one - other });
  });

  test("an auditor who may only read can verify what is sealed", async () => {
    const world = await trailWorld();
    await world.acts(2);
    await sealEvents(world.db);
    await world.acts(1);
    const url = new URL(world.env.TOOLGRANT_DATABASE_URL);
    url.username = `auditor_${randomBytes(4).toString("hex")}`;
    await world.sql(`create role ${url.username} login password '${url.password}' in role pg_read_all_data`);

    const env = { ...world.env, TOOLGRANT_DATABASE_URL: url.href };
    const { json } = await toolgrant(["audit", "verify", "--json"], { env });

    expect(json).toMatchObject({ valid: true, verified: 2, sealedNow: 0, unsealed: 1 });
  });

  test("the controller seals two brokers' calls, and reports what it cannot seal yet", async () => {
    const { world, agent } = await governedTracker();
    const [controller, other] = await Promise.all([world.start("serve"), world.start("broker")]);
    const agents = [agent, await world.agent(other)];
    const unsealed = async () =>
      Number(/^toolgrant_unsealed_events (\d+)/m.exec(await controller.metrics())[1]);
    await eventually(unsealed).toBe(0);
    const slow = await openTransaction(world, ACT);

    await Promise.all(
      agents.flatMap(({ call }) => [
        ...Array.from({ length: 20 }, () => call("tracker__get_issue", { key: "PAY-1" })),
        call("tracker__nothing"),
      ]),
    );
    expect(await unsealed()).toBe(82);
    await slow.query("commit");
    await eventually(unsealed).toBe(0);

    const [{ count }] = await world.sql("select count(*) from events");
    expect(await world.admin("audit_verify")).toMatchObject({ valid: true, sealedNow: 0, verified: count });
  });
});
