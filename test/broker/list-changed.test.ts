import { expect, test } from "vitest";
import { retryIfStale, STALE } from "../../src/broker/admission/staleness.ts";
import { refusalCode } from "../support/clients.ts";
import { createGate } from "../support/gate.ts";
import { text } from "../support/upstream.ts";
import { createWorld, eventually, governedTracker } from "../support/world.ts";

const LIST_CHANGED = { method: "notifications/tools/list_changed" };
const codeOf = async (agent) => refusalCode(await agent.call("tracker__get_issue", { key: "A" })) ?? "ok";

test("a call does not wait for announcements that came after it", async () => {
  const gate = createGate();
  let announce;
  let heard = 0;
  const run = (_args, { notify, progress }) => {
    // Progress follows the announcement on one stream, so once the caller has it, the broker has had both.
    announce = async () => {
      const expected = heard + 1;
      await notify(LIST_CHANGED);
      await progress(expected);
      await eventually(() => heard).toBeGreaterThanOrEqual(expected);
    };
    return gate.hold(text("done"));
  };
  const { world, tracker, broker, agent } = await governedTracker({
    upstream: { tools: { list_comments: { run } } },
    grant: { tools: ["get_issue", "list_comments"] },
  });
  const other = await world.agent(broker, { subject: "bo" });
  const long = agent.call("tracker__list_comments", { key: "A" }, { onprogress: () => heard++ });
  await gate.reached;
  tracker.intercept(async (message) => {
    if (message.method === "tools/list") await announce();
    return false;
  });
  await announce();
  const before = tracker.listings;

  const code = await codeOf(other);
  const listings = tracker.listings - before;
  tracker.intercept(undefined);
  gate.open();
  await long;

  expect(code).toBe("ok");
  // One that was under way when the call arrived, and one after it.
  expect(listings).toBeLessThanOrEqual(2);
});

test("a server that announces a change with every call is not listed for each, and a real change is found", async () => {
  const run = async (_args, { notify }) => {
    await notify(LIST_CHANGED);
    return text("done");
  };
  const { tracker, agent } = await governedTracker({ upstream: { tools: { get_issue: { run } } } });

  for (let calls = 0; calls < 40; calls++) expect(await codeOf(agent)).toBe("ok");
  expect(tracker.listings).toBeLessThan(30);

  tracker.tools.get_issue.description = "Changed.";
  await eventually(() => codeOf(agent)).toBe("tool_changed");
});

test("a call outlasts a burst of changes to other callers' access", async () => {
  const world = await createWorld();
  const { control } = (await world.client()).local;
  const context = {
    services: { control, viewOf: (state) => state },
    call: { identity: {} },
    calledAt: performance.now(),
  };
  let changes = 0;

  const result = await retryIfStale(context, async () => {
    if (++changes > 30) return { kind: "admitted" };
    await world.admin("revoke", { target: `subject/other-${changes}`, reason: "One of many." });
    return STALE;
  });

  expect(result.kind).toBe("admitted");
});
