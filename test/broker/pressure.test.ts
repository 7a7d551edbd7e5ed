import { expect, onTestFinished, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { createGate } from "../support/gate.ts";
import { grant } from "../support/manifests.ts";
import { databaseEnvironment, hasPostgres } from "../support/postgres.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { text } from "../support/upstream.ts";
import { eventually, governedTracker, governing } from "../support/world.ts";

const call = (agent, connector = "tracker") => agent.call(`${connector}__get_issue`, { key: "A" });
const gated = (gate) => ({ tools: { get_issue: { run: () => gate.hold(text("open")) } } });

test("calls past the caller's or the broker's limit are refused, not queued", async () => {
  const gate = createGate();
  const env = { TOOLGRANT_CALLS_PER_CALLER: "2", TOOLGRANT_CALLS_PER_BROKER: "3" };
  const { world, tracker, broker, agent } = await governedTracker({ upstream: gated(gate), world: { env } });
  const ben = await world.agent(broker, { subject: "ben" });
  const held = [call(agent), call(agent), call(ben)];
  await eventually(() => tracker.calls.length).toBe(3);

  expect((await call(agent)).content[0].text).toContain("limit of 2 calls");
  expect((await call(ben)).content[0].text).toContain("limit of 3 calls");
  gate.open();
  await Promise.all(held);

  expect(refusalCode(await call(agent))).toBeUndefined();
  expect(await world.receipts({ outcome: "denied" })).toMatchObject([
    { code: "overloaded" },
    { code: "overloaded" },
  ]);
});

test("past 600 a minute, a caller's refusals are only counted, and another's still get receipts", async () => {
  const { world, broker, agent } = await governedTracker();
  for (let round = 0; round < 13; round++) {
    await Promise.all(Array.from({ length: 50 }, () => agent.call("nothing")));
  }
  await (await world.agent(broker, { subject: "ben" })).call("nothing");

  expect(await broker.metrics()).toContain("toolgrant_unrecorded_refusals_total 50");
  await broker.stop();
  expect(await world.receipts({ subject: "ana" })).toHaveLength(600);
  expect(await world.receipts({ subject: "ben" })).toHaveLength(1);
  expect((await world.admin("history")).acts[0].details).toEqual({ subject: "ana", unrecorded: 50 });
});

test("an upstream that hangs holds up neither listing nor calls to another", async () => {
  const gate = createGate();
  const { world, agent } = await governedTracker({ upstream: gated(gate) });
  await world.apply(
    ...governing(await world.upstream(), { name: "wiki" }),
    grant("wiki", { review: "wiki" }),
  );
  const hanging = call(agent);
  await gate.reached;

  expect(await agent.names()).toHaveLength(2);
  expect(refusalCode(await call(agent, "wiki"))).toBeUndefined();
  gate.open();
  await hanging;
});

test("SIGTERM fails readiness, refuses new calls and finishes those in flight", async () => {
  const gate = createGate();
  const { world, broker, agent } = await governedTracker({ upstream: gated(gate), world: { spawn: true } });
  const inFlight = call(agent);
  await gate.reached;

  const stopped = broker.stop();
  await eventually(async () => (await fetch(`${broker.url}/readyz`)).status).toBe(503);
  expect((await fetch(`${broker.url}/healthz`)).status).toBe(200);
  expect(refusalCode(await call(agent))).toBe("overloaded");
  gate.open();

  expect(await inFlight).toMatchObject(text("open"));
  expect(await stopped).toBe(0);
  expect((await world.receipts()).map(({ outcome }) => outcome)).toEqual(["completed", "denied"]);
});

test.runIf(hasPostgres)(
  "with no database nothing is dispatched, and all recovers when it is back",
  async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const database = { ...(await databaseEnvironment()), TOOLGRANT_DATABASE_URL: postgres.url };
    const gate = createGate();
    const { world, tracker, broker, agent } = await governedTracker({
      upstream: gated(gate),
      world: { database },
    });
    const inFlight = call(agent);
    await gate.reached;

    await postgres.halt();

    expect(refusalCode(await call(agent))).toBe("store_unavailable");
    expect((await fetch(`${broker.url}/readyz`)).status).toBe(503);
    expect(await broker.metrics()).toContain("toolgrant_database_up 0");
    const status = await world.run("status", "--json");
    expect(status).toMatchObject({ code: 1, json: { error: { code: "store_unavailable" } } });
    expect(status.stderr).not.toMatch(/\n\s+at |postgres:\w+@/);
    expect(tracker.calls).toHaveLength(1);

    gate.open();
    await postgres.restart();
    await inFlight;
    await eventually(world.receipts).toMatchObject([{ outcome: "completed" }]);
    expect(refusalCode(await call(agent))).toBeUndefined();
  },
);
