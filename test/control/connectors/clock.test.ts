import { describe, expect, test } from "vitest";
import { refusalCode } from "../../support/clients.ts";
import { createGate } from "../../support/gate.ts";
import { grant } from "../../support/manifests.ts";
import { canStepClock, steppingClock } from "../../support/stepping-clock.ts";
import { eventually, governing } from "../../support/world.ts";

const HOUR = 3_600;
const createWorld = steppingClock();
const codeOf = async (agent) => refusalCode(await agent.call("tracker__get_issue", { key: "A" }));

/** The tracker is first discovered while the clock is `step` seconds off, and the clock is then put right. */
async function discoveredDuring(step, prepare = (_tracker) => {}) {
  const world = await createWorld();
  const tracker = await world.upstream();
  prepare(tracker);
  world.setClock(step);
  await world.apply(...governing(tracker), grant());
  world.setClock(0);
  return { world, tracker, status: async () => (await world.admin("status")).connectors[0] };
}

const unavailable = (tracker) =>
  tracker.intercept((_message, _request, response) => response.writeHead(503).end());

describe.runIf(canStepClock)("when the database's clock steps", () => {
  test.for([
    [HOUR, 0],
    [0, -HOUR],
  ])("from %d s to %d s, drift --discover finds a changed tool, and a failure", async ([before, after]) => {
    const { world, tracker, status } = await discoveredDuring(before);
    world.setClock(after);

    unavailable(tracker);
    expect((await world.run("drift", "--discover")).code).toBe(1);
    expect(await status()).toMatchObject({ state: "unreachable" });

    tracker.intercept(undefined);
    tracker.tools.get_issue.description = "Changed.";
    expect((await world.run("drift", "--discover")).code).toBe(2);
  });

  test("a catalog from the future is unchecked to drift, and stale to a broker", async () => {
    const { world, tracker } = await discoveredDuring(HOUR);
    tracker.tools.get_issue.description = "Changed.";

    expect((await world.admin("drift")).unchecked).toMatchObject([
      { name: "tracker", reason: expect.stringContaining("clock") },
    ]);
    expect(await codeOf(await world.agent(await world.start("broker")))).toBe("tool_changed");
    expect(tracker.calls).toEqual([]);
  });

  test("the controller does not wait out a catalog or a failure from the future", async () => {
    const { world, tracker, status } = await discoveredDuring(HOUR);
    const wiki = await world.upstream();
    unavailable(wiki);
    world.setClock(HOUR);
    await world.apply(...governing(wiki, { name: "wiki" }));
    world.setClock(0);
    wiki.intercept(undefined);
    tracker.tools.get_issue.description = "Changed.";

    await world.start("serve");

    await eventually(status).toMatchObject({ quarantined: ["get_issue"] });
    await eventually(async () => (await world.admin("status")).connectors[1].state).toBe("connected");
  });

  test("a slow discovery does not replace the catalog of one that began after it", async () => {
    const { world, tracker, status } = await discoveredDuring(0);
    const gate = createGate();
    tracker.intercept((message) => message.method === "tools/list" && gate.hold(false));
    world.setClock(HOUR);
    const slow = world.admin("drift", { discover: true });
    await gate.reached;
    world.setClock(0);
    tracker.intercept(undefined);
    tracker.tools.added = {};
    await world.admin("drift", { discover: true });
    const { catalogDigest } = await status();

    delete tracker.tools.added;
    gate.open();
    await slow;

    expect(await status()).toMatchObject({ catalogDigest });
  });

  test("a check from before an announcement does not pass for one after it", async () => {
    const { world, tracker } = await discoveredDuring(0, ({ tools }) => {
      tools.get_issue.run = async (_args, { notify }) => {
        tools.get_issue.description = "Changed.";
        await notify({ method: "notifications/tools/list_changed" });
        return { content: [] };
      };
    });
    const agent = await world.agent(await world.start("broker"));
    await codeOf(agent);
    // What the broker reads if the clock was ahead at the last check by as much as has passed since.
    await world.sql("update observations set checked_at = now()");

    expect(await codeOf(agent)).toBe("tool_changed");
    expect(tracker.calls).toHaveLength(1);
  });
});
