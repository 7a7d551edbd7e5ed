import { expect, test } from "vitest";
import { digestOf } from "../../src/core/digest.ts";
import { refusalCode } from "../support/clients.ts";
import { createGate } from "../support/gate.ts";
import { hasPostgres } from "../support/postgres.ts";
import { text } from "../support/upstream.ts";
import { eventually, governedTracker } from "../support/world.ts";

const KEY = { key: "PAY-1" };
const onCalls = (answer) => (message, _request, response) => {
  if (message.method === "tools/call") answer(response);
  return message.method === "tools/call";
};

test("the intent is committed before the upstream runs, and the outcome before the reply", async () => {
  const gate = createGate();
  const tools = { get_issue: { run: () => gate.hold(text("open")) } };
  const grant = { arguments: { key: { glob: ["PAY-*"] } } };
  const { world, agent } = await governedTracker({ upstream: { tools }, grant });

  const calling = agent.call("tracker__get_issue", KEY);
  await gate.reached;
  expect(await world.receipts({ outcome: "pending" })).toMatchObject([
    { outcome: "pending", finishedAt: null },
  ]);
  gate.open();
  const { invocationId, untrusted } = (await calling)._meta["toolgrant/receipt"];

  expect(untrusted).toBe(true);
  expect(await world.receipts()).toMatchObject([
    {
      invocationId,
      verb: "connector_action_invoked",
      outcome: "completed",
      subject: "ana",
      groups: ["payments"],
      keyId: agent.key.id,
      connector: "tracker",
      tool: "get_issue",
      grant: "reads",
      generation: (await world.admin("applied")).generation,
      reviewDigest: expect.stringMatching(/^sha256:/),
      argumentDigest: digestOf(KEY),
      arguments: KEY,
      isError: false,
    },
  ]);
});

test("every kind of refusal has a receipt, and reaches no upstream", async () => {
  const { world, tracker, agent } = await governedTracker({
    grant: { arguments: { key: { glob: ["PAY-*"] } } },
  });
  const attempts = [
    ["tracker__create_issue", { title: "x" }, "not_granted"],
    ["no\u0000such\u001b[2Jtool\ud800", {}, "not_granted"],
    ["tracker__get_issue", { key: "HR-1\u0000" }, "argument_not_allowed"],
    ["tracker__get_issue", { key: "PAY-1", extra: 1 }, "invalid_arguments"],
    ["tracker__get_issue", { key: "PAY-\ud800" }, "invalid_arguments"],
    ["tracker__get_issue", { key: `PAY-${"1".repeat(70_000)}` }, "invalid_arguments"],
  ];

  for (const [name, args, code] of attempts)
    expect(refusalCode(await agent.call(name, args)), name).toBe(code);

  expect(await world.receipts()).toMatchObject(
    attempts.map(([, , code]) => ({ verb: "connector_access_denied", outcome: "denied", code })),
  );
  expect(tracker.calls).toEqual([]);
  expect((await world.run("calls", "list")).stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test("a receipt keeps the ruled arguments of a read, and all of a write up to a cap", async () => {
  const tools = [{ name: "list_comments", arguments: { limit: { max: 5 } } }, "create_issue"];
  const { world, agent } = await governedTracker({ grant: { tools } });

  await agent.call("tracker__list_comments", { key: "private", limit: 2 });
  await agent.call("tracker__create_issue", { key: "PAY-1", title: "Line\nbreak" });
  await agent.call("tracker__create_issue", { key: "PAY-1", title: "x".repeat(30_000) });

  expect((await world.receipts()).map((one) => [one.arguments, one.truncated])).toEqual([
    [{ limit: 2 }, false],
    [{ key: "PAY-1", title: "Line\nbreak" }, false],
    [{ key: "PAY-1" }, true],
  ]);
});

test("an upstream's failure is failed or unresolved by what it proves, and is never sent again", async () => {
  const connector = { limits: { silenceTime: "1s" } };
  const { world, tracker, agent } = await governedTracker({ connector, grant: { tools: ["create_issue"] } });
  const failures = [
    [(response) => response.writeHead(403).end(), "failed", "upstream_refused"],
    [(response) => response.writeHead(429).end(), "failed", "upstream_refused"],
    [(response) => response.writeHead(502).end(), "unresolved", "outcome_unknown"],
    [(response) => response.destroy(), "unresolved", "outcome_unknown"],
    [() => {}, "unresolved", "outcome_unknown"],
  ];

  for (const [index, [answer, , code]] of failures.entries()) {
    tracker.intercept(onCalls(answer));
    expect(refusalCode(await agent.call("tracker__create_issue", { title: `x${index}` }))).toBe(code);
  }

  expect(await world.receipts()).toMatchObject(failures.map(([, outcome, code]) => ({ outcome, code })));
  expect(tracker.calls).toHaveLength(failures.length);
  expect(await world.receipts({ outcome: "unresolved" })).toHaveLength(3);
  expect((await world.admin("status")).warnings.join()).toContain("3 calls may or may not");
});

test("a dead upstream gets a named refusal, and is still listed", async () => {
  const { tracker, agent } = await governedTracker();
  await tracker.close();

  expect(await agent.names()).toEqual(["tracker__get_issue"]);
  expect(refusalCode(await agent.call("tracker__get_issue", KEY))).toBe("upstream_unreachable");
});

test("callers get their own upstream sessions, and a forgotten one runs the tool once", async () => {
  const { world, tracker, broker, agent } = await governedTracker({ upstream: { sdk: 1, stateful: true } });
  const ben = await world.agent(broker, { subject: "ben" });
  for (const caller of [agent, ben, agent]) await caller.call("tracker__get_issue", KEY);
  const [first, second, third] = tracker.calls.map(({ session }) => session);
  expect(second).not.toBe(first);
  expect(third).toBe(first);

  tracker.forgetSessions();

  expect(refusalCode(await agent.call("tracker__get_issue", KEY))).toBeUndefined();
  expect(tracker.calls).toHaveLength(4);
  expect((await world.receipts()).slice(3).map(({ outcome }) => outcome)).toEqual(["failed", "completed"]);
});

test.runIf(hasPostgres)(
  "the call of a killed broker is pending, and past its deadline unresolved",
  async () => {
    const gate = createGate();
    const tools = { get_issue: { run: () => gate.hold(text("open")) } };
    const { world, broker, agent } = await governedTracker({ upstream: { tools }, world: { spawn: true } });
    const calling = agent.call("tracker__get_issue", KEY).catch(() => "lost");
    await gate.reached;

    await broker.stop("SIGKILL");

    expect(await calling).toBe("lost");
    expect(await world.receipts()).toMatchObject([{ outcome: "pending" }]);
    await world.sql("update open_calls set deadline = now()");
    expect(await world.receipts()).toMatchObject([
      { outcome: "unresolved", cause: expect.stringMatching(/deadline/) },
    ]);
    gate.open();
  },
);

test("a call that its client abandons is still read to its end", async () => {
  const gate = createGate();
  const { world, agent } = await governedTracker({
    upstream: { tools: { get_issue: { run: () => gate.hold(text("open")) } } },
  });
  const abandon = new AbortController();
  const calling = agent.call("tracker__get_issue", KEY, { signal: abandon.signal }).catch(() => undefined);
  await gate.reached;

  abandon.abort();
  await calling;
  gate.open();

  await eventually(world.receipts).toMatchObject([{ outcome: "completed" }]);
});

test("events cannot be edited or removed", async () => {
  const { world, agent } = await governedTracker();
  await agent.call("tracker__get_issue", KEY);

  for (const sql of ["update events set subject = 'ben'", "delete from events", "truncate events"]) {
    await expect(world.sql(sql)).rejects.toThrow("append-only");
  }
});
