import { expect, onTestFinished, test, vi } from "vitest";
import { pruneLoop } from "../../../controllers/prune.ts";
import { createLog } from "../../../src/io/log.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { eventually } from "../../support/world.ts";
import { LATER, trailWorld } from "../audit/trail.ts";
import { sinkScene } from "./scene.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

test("a prune keeps what a Sink has yet to take, with the intents of those calls", async () => {
  const { world, receiver, deliver } = await sinkScene({ events: ["call.*"] });
  const call = await world.intent("now");
  await world.acts(2);
  await deliver();
  await world.settle(call, "completed");

  const held = await world.run("audit", "prune", "--before", LATER);
  expect(held.stderr).toContain("The Sink siem is behind");
  await deliver();

  expect(receiver.records()).toMatchObject([{ call: { invocationId: call, outcome: "completed" } }]);
  expect(await world.admin("audit_prune", { before: LATER })).toMatchObject({ heldBySink: null });
  expect(await world.receipts()).toEqual([]);
});

test("a prune waits for a Sink for seven days, and the Sink then goes on from what is left", async () => {
  const { world, receiver, deliver, logs } = await sinkScene();
  await world.tamper(`update events set at = '${daysAgo(50)}'`);
  await world.acts(2, daysAgo(38));
  await world.acts(3, daysAgo(36));
  await world.acts(1, daysAgo(1));

  const pruned = await world.admin("audit_prune", { before: daysAgo(30) });
  await deliver();

  expect(pruned).toMatchObject({ heldBySink: "siem" });
  expect(receiver.records().map(({ admin }) => admin.action)).toEqual([
    "note",
    "note",
    "note",
    "note",
    "audit_prune",
  ]);
  expect(logs).toMatchObject([{ level: "error", sink: "siem", msg: expect.stringContaining("pruned") }]);
});

test("an intent that is past the seven days holds no later event back", async () => {
  const { world, deliver } = await sinkScene();
  await world.tamper(`update events set at = '${daysAgo(50)}'`);
  const call = await world.intent(daysAgo(40));
  await world.acts(2, daysAgo(35));
  await deliver();
  await world.settle(call, "completed");

  expect(await world.admin("audit_prune", { before: daysAgo(30) })).toMatchObject({ heldBySink: null });
});

test.runIf(hasPostgres)("a controller whose clock has jumped ahead prunes nothing more", async () => {
  const world = await trailWorld();
  await world.acts(3, daysAgo(402));
  await world.acts(2, daysAgo(399));
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.parse(LATER));
  onTestFinished(() => clock.mockRestore());

  const loop = pruneLoop({ db: world.db, log: createLog("error", { write() {} }), keep: 400 * 86_400_000 });
  await loop.pass(new AbortController().signal);

  expect(await world.verify()).toMatchObject({ checkpoint: expect.stringMatching(/^3:/) });
});

test("with TOOLGRANT_KEEP the controller prunes by itself, and the chain still verifies", async () => {
  const world = await trailWorld({ env: { TOOLGRANT_KEEP: "400d" } });
  await world.acts(3, daysAgo(402));
  await world.acts(2, daysAgo(399));
  const notes = async () => (await world.admin("history")).acts.map(({ action, by }) => `${by} ${action}`);

  await world.start("serve");

  await eventually(notes).toEqual(["controller audit_prune", "ana note", "ana note"]);
  expect(await world.verify()).toMatchObject({ valid: true, checkpoint: expect.stringMatching(/^3:/) });
});

test.for(["12m", "400", "0d", "999999999d"])("TOOLGRANT_KEEP=%s is refused", async (value) => {
  const world = await trailWorld();
  world.env.TOOLGRANT_KEEP = value;
  expect((await world.run("controller")).stderr).toContain("such as 400d");
});
