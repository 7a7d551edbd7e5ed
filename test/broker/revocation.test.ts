import { expect, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { createGate } from "../support/gate.ts";
import { grant } from "../support/manifests.ts";
import { text } from "../support/upstream.ts";
import { eventually, governedTracker } from "../support/world.ts";

const KEY = { key: "PAY-1" };
const outcomeOf = async (agent) => refusalCode(await agent.call("tracker__get_issue", KEY)) ?? "allowed";

test("a hold on each kind of target refuses the next call on every broker, until it is restored", async () => {
  const { world, agent } = await governedTracker({
    upstream: { headers: { authorization: "Bearer s3cret-one" } },
  });
  const agents = [agent, await world.agent(await world.start("broker"))];
  const targets = [
    "grant/reads",
    "connector/tracker",
    "tool/tracker/get_issue",
    "subject/ana",
    "credential/tracker@1",
  ];

  for (const target of targets) {
    expect(await Promise.all(agents.map(outcomeOf)), target).toEqual(["allowed", "allowed"]);
    await world.admin("revoke", { target, reason: "incident" });
    const code = target.startsWith("connector/") ? "connector_disabled" : "revoked";
    expect(await Promise.all(agents.map(outcomeOf)), target).toEqual([code, code]);
    expect(await agent.names(), target).toEqual([]);
    await world.admin("restore", { target, reason: "closed" });
  }
  expect(await outcomeOf(agent)).toBe("allowed");
});

test("revoking lets the call in flight finish", async () => {
  const gate = createGate();
  const tools = { get_issue: { run: () => gate.hold(text("open")) } };
  const { world, tracker, agent } = await governedTracker({ upstream: { tools } });
  const inFlight = agent.call("tracker__get_issue", KEY);
  await gate.reached;

  await world.admin("revoke", { target: "grant/reads", reason: "incident" });

  expect(await outcomeOf(agent)).toBe("revoked");
  gate.open();
  expect(await inFlight).toMatchObject(text("open"));
  expect(tracker.calls).toHaveLength(1);
});

test("under load on two brokers, no call that starts after a narrowing apply is dispatched", async () => {
  const { world, tracker, agent } = await governedTracker();
  const agents = [agent, await world.agent(await world.start("broker"))];
  let phase = "BEFORE";
  let late = 0;
  const callers = Array.from({ length: 16 }, async (_, index) => {
    while (late < 200) {
      if (phase === "AFTER") late++;
      await agents[index % 2].call("tracker__get_issue", { key: phase });
    }
  });
  await eventually(() => tracker.calls.length).toBeGreaterThan(50);

  await world.apply(grant("reads", { arguments: { key: { equals: "OTHER" } } }));
  phase = "AFTER";
  await Promise.all(callers);

  expect(new Set(tracker.calls.map((call) => call.arguments.key))).toEqual(new Set(["BEFORE"]));
  expect(await world.receipts({ outcome: "completed" })).toHaveLength(tracker.calls.length);
});

test("a revoked or expired key gets HTTP 401 from a broker that has it cached", async () => {
  const { world, tracker, broker, agent } = await governedTracker();
  const ben = await world.agent(broker, { subject: "ben" });
  expect(await Promise.all([agent, ben].map(outcomeOf))).toEqual(["allowed", "allowed"]);

  await world.json("key", "revoke", agent.key.token);
  await world.sql("update keys set expires_at = now() where subject = 'ben'");

  for (const caller of [agent, ben]) {
    await expect(outcomeOf(caller)).rejects.toMatchObject({ data: { status: 401 } });
    await expect(caller.list()).rejects.toMatchObject({ data: { status: 401 } });
  }
  expect(tracker.calls).toHaveLength(2);
  expect(JSON.stringify(await world.sql("select * from keys, events"))).not.toContain(
    agent.key.token.slice(16),
  );
});

test("a Grant expires with no apply, and an admin key has no access of its own", async () => {
  const { world, broker, agent } = await governedTracker();
  const key = await world.admin("key_create", { subject: "root", admin: true });
  expect(await outcomeOf(await world.agent(broker, { key }))).toBe("not_granted");

  await world.apply(grant("reads", { expires: new Date(Date.now() + 4_000).toISOString() }));

  await eventually(() => outcomeOf(agent)).toBe("not_granted");
  expect(await agent.names()).toEqual([]);
});

test.each([{ sdk: 1 }, { sdk: 2 }])(
  "SDK $sdk: a listening client hears of a changed Grant",
  async (client) => {
    const { world, broker } = await governedTracker();
    let heard = 0;
    const agent = await world.agent(broker, { ...client, onListChanged: () => heard++ });

    await world.apply(grant("more", { tools: ["list_comments"] }));

    await eventually(() => heard).toBe(1);
    expect(await agent.names()).toContain("tracker__list_comments");
  },
);

test("a revoked key or a held Connector opens no upstream session, and idle ones are dropped", async () => {
  const { world, tracker, broker, agent } = await governedTracker({ upstream: { sdk: 1, stateful: true } });
  const [ben, eve] = [
    await world.agent(broker, { subject: "ben" }),
    await world.agent(broker, { subject: "eve" }),
  ];
  const streams = new Set();
  tracker.intercept((_message, request, response) => {
    if (request.method === "GET") streams.add(response.on("close", () => streams.delete(response)));
  });
  await outcomeOf(agent);
  await eventually(() => streams.size).toBe(1);
  const requests = tracker.requests.length;

  await world.admin("key_revoke", { id: eve.key.id });
  await expect(outcomeOf(eve)).rejects.toThrow();
  await world.admin("disable", { connector: "tracker", reason: "incident" });
  expect(await outcomeOf(ben)).toBe("connector_disabled");

  await eventually(() => streams.size).toBe(0);
  await broker.stop();
  expect(tracker.requests).toHaveLength(requests);
});
