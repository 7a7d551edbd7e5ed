import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { hasPostgres } from "../support/postgres.ts";
import { callAs, dispatching } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { eventually } from "../support/world.ts";

const write = (broker, run, title) =>
  callAs(broker, run, "create_issue", { title }).catch(() => ({ code: "cut" }));

/** Lets a dead broker's call pass its deadline, sees that it blocks the run, and resolves it. */
async function blockedUntilResolved({ world, brokers: [, survivor] }, run, as) {
  const finish = () => world.admin("run_finish", { id: run.id });
  await expect(finish()).rejects.toMatchObject({ code: "run_pending" });
  await world.sql("update open_calls set deadline = now()");

  expect((await write(survivor, run, "next")).code).toBe("run_blocked");
  await expect(finish()).rejects.toMatchObject({ code: "run_blocked" });
  const lost = await world.receipts({ outcome: "unresolved" });
  expect(lost).toMatchObject([
    { arguments: { title: "doomed" }, cause: expect.stringContaining("its broker stopped") },
  ]);

  await world.admin("calls_resolve", { invocationId: lost[0].invocationId, as, reason: "looked upstream" });
  expect((await write(survivor, run, "next")).code).toBe("ok");
  expect(await finish()).toMatchObject({ state: "finished" });
}

const titles = (calls) => calls.map((call) => call.arguments.title);

test.skipIf(!hasPostgres)("kill -9 before the intent leaves no call, no receipt and no block", async () => {
  const { world, tracker, brokers, start } = await dispatching({
    world: { spawn: true },
    brokers: 2,
    oidc: true,
    upstream: { sdk: 1, stateful: true },
  });
  const run = await start();
  const handshake = createGate();
  tracker.intercept(() => handshake.hold(false));

  const doomed = write(brokers[0], run, "doomed");
  await handshake.reached;
  await brokers[0].stop("SIGKILL");
  handshake.open();

  expect([(await doomed).code, (await write(brokers[1], run, "next")).code]).toEqual(["cut", "ok"]);
  expect(titles(tracker.calls)).toEqual(["next"]);
  expect(titles(await world.receipts())).toEqual(["next"]);
  expect(await world.admin("run_finish", { id: run.id })).toMatchObject({ calls: 1 });
});

test.skipIf(!hasPostgres)("kill -9 after the intent dispatches nothing, and blocks the run", async () => {
  const given = await dispatching({ world: { spawn: true }, brokers: 2, oidc: true });
  const { world, tracker, brokers, start } = given;
  const run = await start();
  await write(brokers[0], run, "first");
  // The intent waits on this lock inside PostgreSQL, and commits once its broker is dead.
  const locker = new pg.Client(world.env.TOOLGRANT_DATABASE_URL);
  await locker.connect();
  onTestFinished(() => locker.end());
  await locker.query("begin");
  await locker.query("select from runs for update");

  const doomed = write(brokers[0], run, "doomed");
  const waiting =
    "select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()";
  await eventually(() => world.sql(waiting)).toHaveLength(1);
  await brokers[0].stop("SIGKILL");
  await locker.query("commit");
  await eventually(() => world.receipts({ outcome: "pending" })).toHaveLength(1);

  expect((await doomed).code).toBe("cut");
  await blockedUntilResolved(given, run, "not-happened");
  expect(titles(tracker.calls)).toEqual(["first", "next"]);
});

test.skipIf(!hasPostgres)("kill -9 after the dispatch never sends it again, and blocks the run", async () => {
  const gate = createGate();
  const given = await dispatching({
    world: { spawn: true },
    brokers: 2,
    oidc: true,
    upstream: { tools: { create_issue: { run: () => gate.hold(text("PAY-9")) } } },
  });
  const { world, tracker, brokers, start } = given;
  const run = await start();

  const doomed = write(brokers[0], run, "doomed");
  await gate.reached;
  await brokers[0].stop("SIGKILL");
  gate.open();
  await world.start("broker");

  expect((await doomed).code).toBe("cut");
  await blockedUntilResolved(given, run, "happened");
  expect(titles(tracker.calls)).toEqual(["doomed", "next"]);
});

test.skipIf(!hasPostgres).for(["SIGTERM", "SIGKILL"])(
  "%s under load: each dispatch happens once and has an intent, and only a kill leaves calls open",
  async (signal) => {
    const { world, tracker, brokers, start } = await dispatching({
      world: { spawn: true },
      brokers: 2,
      oidc: true,
    });
    const runs = [await start(), await start(), await start()];
    let sent = 0;
    let running = true;
    const load = Array.from({ length: 24 }, async (_, n) => {
      while (running && (await write(brokers[n % 2], runs[n % 3], `call ${sent++}`)).code === "ok");
    });

    await eventually(() => tracker.calls.length).toBeGreaterThan(200);
    await brokers[0].stop(signal);
    const seen = tracker.calls.length;
    await eventually(() => tracker.calls.length).toBeGreaterThan(seen + 50);
    running = false;
    await Promise.all(load);

    const dispatched = titles(tracker.calls);
    const intents = (await world.receipts()).filter(({ outcome }) => outcome !== "denied");
    const open = intents.filter(({ outcome }) => outcome !== "completed");
    expect(new Set(dispatched).size).toBe(dispatched.length);
    expect(titles(intents)).toEqual(expect.arrayContaining(dispatched));
    expect(open.length).toBeLessThanOrEqual(signal === "SIGTERM" ? 0 : 12);
    expect(intents.length - open.length).toBeLessThanOrEqual(dispatched.length);
  },
);
