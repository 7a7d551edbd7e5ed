import { expect, test } from "vitest";
import { readSettings } from "../../src/io/settings.ts";
import { dispatching, runGrant } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { governedTracker, governing } from "../support/world.ts";

const recording = (record) =>
  governedTracker({
    world: { env: { TOOLGRANT_RECORD: record } },
    upstream: {
      headers: { authorization: "Bearer canary-credential" },
      tools: { get_issue: { run: ({ key }) => text(`${key} canary-credential`) } },
    },
    grant: { tools: ["get_issue", "list_comments"] },
  });

test("by default a receipt keeps neither a read's unruled arguments nor its result", async () => {
  const { world, agent } = await recording("");

  await agent.call("tracker__get_issue", { key: "private" });

  expect(await world.receipts()).toMatchObject([
    { result: null, resultTruncated: false, argumentNames: ["key"] },
  ]);
  expect(JSON.stringify(await world.sql("select body from events"))).not.toContain("private");
});

test("TOOLGRANT_RECORD keeps both, scrubbed and capped, and flags what it cut", async () => {
  const { world, agent } = await recording("arguments, results");

  await agent.call("tracker__get_issue", { key: "PAY-1\n\u0000" });
  await agent.call("tracker__get_issue", { key: "é".repeat(20_000) });

  const [small, large] = await world.receipts();
  expect(small).toMatchObject({
    arguments: { key: "PAY-1\n\u0000" },
    truncated: false,
    resultTruncated: false,
  });
  expect(small.result).toEqual(text("PAY-1\n\u0000 [redacted]"));
  expect(large).toMatchObject({ truncated: true, result: null, resultTruncated: true, resultBytes: 40_050 });
  expect(large.resultExcerpt).toMatch(/^\{"content".*é{8000}/);
  expect((await world.sql("select max(octet_length(body)) as most from events"))[0].most).toBeLessThan(
    17_000,
  );
});

test("the live Connector's `record` keeps its calls' contents, in a run that froze another and in refusals", async () => {
  const { world, tracker, brokers, start, call } = await dispatching();
  await world.apply(...governing(tracker, { name: "other" }), runGrant("others", { review: "other" }));
  const record = (...parts) =>
    world.apply(...governing(tracker, { connector: parts.length > 0 ? { record: parts } : {} }));
  const before = await start();
  const agent = await world.agent(brokers[0], { key: before });

  await record("arguments", "results");
  const during = await start();
  await call(before, "get_issue", { key: "both" });
  await call(before, "list_comments", { key: "not granted" });
  await agent.call("tracker__no_such_tool", { key: "unknown" });
  await agent.call("other__get_issue", { key: "elsewhere" });
  await record("results");
  await call(during, "get_issue", { key: "result" });
  await record();
  await call(during, "get_issue", { key: "neither" });

  const kept = (await world.receipts()).map((one) => [one.outcome, one.arguments.key, one.result]);
  expect(kept).toEqual([
    ["completed", "both", text('{"key":"both"}')],
    ["denied", "not granted", null],
    ["denied", "unknown", null],
    ["completed", undefined, null],
    ["completed", undefined, text('{"key":"result"}')],
    ["completed", undefined, null],
  ]);
});

test("a mistyped TOOLGRANT_RECORD is refused", () => {
  expect(() => readSettings({ TOOLGRANT_RECORD: "args" })).toThrow('TOOLGRANT_RECORD is "args"');
});

test("calls list filters and pages", async () => {
  const { world, agent } = await recording("");
  for (const tool of ["get_issue", "list_comments", "get_issue", "get_issue"]) {
    await agent.call(`tracker__${tool}`, { key: "PAY-1" });
  }
  const ids = (await world.receipts()).map(({ invocationId }) => invocationId);
  const list = (...flags) =>
    world.json("calls", "list", "--tool", "get_issue", "--grant", "reads", "--limit", "2", ...flags);

  const first = await list();
  const second = await list("--cursor", first.next);

  expect([...first.calls, ...second.calls].map(({ invocationId }) => invocationId)).toEqual([
    ids[3],
    ids[2],
    ids[0],
  ]);
  expect(second.next).toBeNull();
  expect((await list("--until", "1h")).calls).toEqual([]);
  expect(await world.receipts({ grant: "other" })).toEqual([]);
});

test("pages of a span of time lose no receipt, though times repeat and do not follow the trail's order", async () => {
  const { world, agent } = await recording("");
  await agent.call("tracker__list_comments", { key: "PAY-1" });
  await world.sql(
    `insert into events (at, kind, invocation, subject, tool, outcome, body)
     select at - hours * interval '1 hour', kind, gen_random_uuid(), subject, 'tool-' || n, outcome, body
     from events, unnest('{3,2,2,2,4,30}'::int[]) with ordinality as ago (hours, n) where kind = 'call' order by n`,
  );
  const [since, until] = [24, 1].map((hours) => new Date(Date.now() - hours * 3_600_000).toISOString());

  const tools = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await world.admin("calls_list", { since, until, limit: 2, cursor });
    tools.push(...page.calls.map(({ tool }) => tool));
    cursor = page.next;
  }

  expect(tools).toEqual(["tool-4", "tool-3", "tool-2", "tool-1", "tool-5"]);
});
