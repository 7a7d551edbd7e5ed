import { describe, expect, test } from "vitest";
import { readRecords } from "../../../src/control/audit/records.ts";
import { ExactNumber } from "../../../src/core/exact-number.ts";
import { recordOverdueCalls } from "../../../src/io/postgres/tables/receipts.ts";
import { createGate } from "../../support/gate.ts";
import { grant } from "../../support/manifests.ts";
import { STORES } from "../../support/postgres.ts";
import { dispatching } from "../../support/runs.ts";
import { text } from "../../support/upstream.ts";
import { eventually, governedTracker } from "../../support/world.ts";
import { recordsOf } from "./records.ts";
import { trailWorld } from "./trail.ts";

const EVERYTHING = { include: ["arguments", "results"] };
const typesOf = (records) => records.map(({ type }) => type);

test("a call's record is its receipt, and has no argument or result unless it is asked to", async () => {
  const labels = { type: "object", additionalProperties: { type: "integer" } };
  const { world, agent } = await governedTracker({
    world: { env: { TOOLGRANT_RECORD: "arguments,results" } },
    upstream: {
      tools: {
        get_issue: { inputSchema: { type: "object", properties: { key: { type: "string" }, labels } } },
      },
    },
    grant: { arguments: { key: { glob: ["PAY-*"] } } },
  });
  await agent.call("tracker__get_issue", { key: "PAY-private" });
  await agent.call("tracker__get_issue", { key: `PAY-private${"x".repeat(20_000)}` });
  await agent.call("tracker__get_issue", { key: "HR-private" });
  await agent.call("tracker__get_issue", { key: "PAY-1", labels: { private: "many" } });
  await agent.call("tracker__create_issue", { title: "private" });

  const whole = await recordsOf(world, "call.", EVERYTHING);
  const plain = await recordsOf(world, "", { publicUrl: "https://grants.example/" });
  const [onlyResults] = await recordsOf(world, "call.", { include: ["results"] });

  const receipts = await world.receipts();
  expect(receipts).toMatchObject([
    { result: text('{"key":"PAY-private"}') },
    {
      excerpts: { key: expect.stringContaining("private") },
      resultExcerpt: expect.stringContaining("private"),
    },
    { code: "argument_not_allowed" },
    { code: "invalid_arguments", cause: expect.stringContaining("private") },
    { code: "not_granted" },
  ]);
  expect(whole.map(({ call }) => call)).toEqual(receipts);
  expect(typesOf(plain)).toEqual(["sync.applied", "admin.acted", ...Array(5).fill("call.finished")]);
  expect(plain[2].url).toBe(`https://grants.example/calls/${receipts[0].invocationId}`);
  expect(plain.slice(2).map(({ id }) => id)).toEqual(whole.map(({ id }) => id));
  expect(JSON.stringify(plain)).not.toContain("private");
  expect(["arguments" in onlyResults.call, "result" in onlyResults.call]).toEqual([false, true]);
});

describe.for(STORES)("on the %s database", (store) => {
  test("whatever follows an intent, in whatever order, the call finishes once and its records never change", async () => {
    const world = await trailWorld({ store });
    const steps = {
      completed: (id) => world.settle(id, "completed"),
      lost: (id) => world.settle(id, "unresolved"),
      noticed: () => Promise.all([recordOverdueCalls(world.db, null), recordOverdueCalls(world.db, 60_000)]),
      resolved: (id) => world.admin("calls_resolve", { invocationId: id, as: "happened", reason: "Looked." }),
      abandoned: (id) => world.admin("calls_abandon", { invocationId: id, reason: "Gave up." }),
      // The controller did not yet see the outcome, which has the lower number.
      raced: (id) =>
        world.sql("insert into events (kind, invocation, body) values ('overdue', $1, '{}')", [id]),
    };
    const stories = {
      "completed noticed": ["finished completed"],
      "completed raced": ["finished completed"],
      "noticed noticed": ["finished unresolved"],
      "noticed completed": ["finished unresolved", "decided completed"],
      "noticed lost": ["finished unresolved", "decided unresolved"],
      "lost noticed abandoned": ["finished unresolved", "decided abandoned"],
      "resolved noticed": ["finished unresolved", "decided resolved"],
      "resolved raced completed": ["finished unresolved", "decided resolved", "decided completed"],
    };

    let earlier = [];
    for (const [story, expected] of Object.entries(stories)) {
      const id = await world.intent("now");
      await steps.noticed();
      await world.sql("update open_calls set deadline = now() where invocation = $1", [id]);
      for (const step of story.split(" ")) {
        await steps[step](id);
        const records = await recordsOf(world, "", { checked: false });
        expect(records.slice(0, earlier.length), story).toEqual(earlier);
        earlier = records;
      }
      const own = earlier.filter(({ call }) => call.invocationId === id);
      expect(
        own.map(({ type, call }) => `${type.slice(5)} ${call.outcome}`),
        story,
      ).toEqual(expected);
    }

    expect(new Set(earlier.map(({ id }) => id)).size).toBe(earlier.length);
    expect(earlier.filter(({ id }) => !/^\d+-[0-9a-f]{16}(-\d+)?$/.test(id))).toEqual([]);
    expect(await world.verify()).toMatchObject({ valid: true });
    expect(
      (await world.admin("calls_activity", { hours: 2 })).hours.reduce((n, hour) => n + hour.unresolved, 0),
    ).toBe(2);
  });
});

test("controllers finish the calls of a broker that is stuck, and say which need a decision", async () => {
  const gate = createGate();
  const stuck = { run: () => gate.hold(text("Done.")) };
  const { world, tracker, ana, start, call } = await dispatching({
    upstream: { tools: { get_issue: stuck, create_issue: stuck } },
    grants: [
      grant("people"),
      grant("runs", { tools: ["get_issue", "create_issue"], to: { project: "checkout" } }),
    ],
    role: { onUnresolved: "block-writes" },
  });
  await Promise.all([world.start("serve"), world.start("serve", "--dir", ".")]);
  const run = await start();
  const calls = [];
  for (const [holder, tool, args] of [
    [ana, "get_issue", { key: "PAY-1" }],
    [run, "get_issue", { key: "PAY-2" }],
    [run, "create_issue", { title: "Refund" }],
  ]) {
    calls.push(call(holder, tool, args));
    await eventually(() => tracker.calls).toHaveLength(calls.length);
  }

  await world.sql("update open_calls set deadline = now()");
  await eventually(() => recordsOf(world, "call.")).toHaveLength(3);
  const overdue = await recordsOf(world, "call.", EVERYTHING);
  expect(overdue.map((record) => record.call)).toEqual(await world.receipts());
  expect(overdue.map((record) => record.call.needsDecision)).toEqual([false, false, true]);

  gate.open();
  await Promise.all(calls);
  tracker.intercept((message, _request, response) => message.method === "tools/call" && response.destroy());
  const { id: invocationId } = await call(run, "get_issue", { key: "PAY-3" });
  const lostRead = await world.admin("calls_show", { invocationId });
  await world.admin("calls_abandon", { invocationId, reason: "Only a read." });

  expect(await recordsOf(world, "call.", EVERYTHING)).toMatchObject([
    ...overdue,
    ...Array(3).fill({ type: "call.decided", call: { outcome: "completed", resolution: null } }),
    { type: "call.finished", call: { ...lostRead, outcome: "unresolved", needsDecision: false } },
    { type: "call.decided", call: { resolution: { as: "abandoned" } } },
  ]);
});

test("an approval is requested once and decided, and its arguments stay off the trail", async () => {
  const { world, ana, key, as, call, brokers } = await dispatching({
    grants: [grant("people", { tools: ["list_comments"], approval: { by: ["leads"] } })],
  });
  const lee = await key("lee", "leads");
  const ask = () =>
    fetch(`${brokers[0].url}/mcp/tracker`, {
      method: "POST",
      headers: { authorization: `Bearer ${ana.token}`, "content-type": "application/json" },
      body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_comments","arguments":{"key":"private","limit":9007199254740993}}}`,
    }).then((response) => response.text());
  await Promise.all([ask(), ask(), ask()]);
  const [{ id, expiresAt }] = (await world.admin("approvals_list")).approvals;
  const approved = await as(lee, "approvals_approve", { reason: '","id":"x', id });
  await as(lee, "approvals_reject", { id });
  const other = await call(ana, "list_comments", { key: "PAY-2" });

  const plain = await recordsOf(world, "approval.", { publicUrl: "https://grants.example" });
  const about = {
    id,
    subject: "ana",
    connector: "tracker",
    tool: "list_comments",
    grant: "people",
    by: [["leads"]],
  };
  expect(plain).toMatchObject([
    {
      type: "approval.requested",
      url: `https://grants.example/approvals/${id}`,
      approval: { ...about, state: "pending", expiresAt, decidedBy: null },
    },
    {
      type: "approval.decided",
      approval: {
        ...about,
        state: "approved",
        expiresAt: approved.expiresAt,
        decidedBy: "lee",
        reason: approved.reason,
      },
    },
    { type: "approval.decided", approval: { ...about, state: "rejected", reason: null } },
    { type: "approval.requested", approval: { id: other.approvalId } },
  ]);
  expect(JSON.stringify(await recordsOf(world))).not.toContain("private");
  expect((await world.run("audit", "export")).stdout).not.toContain("private");
  const [whole] = await recordsOf(world, "approval.", EVERYTHING);
  expect(whole.approval.arguments).toEqual({ key: "private", limit: new ExactNumber("9007199254740993") });
  const printed = await world.run("audit", "export", "--format", "records", "--include", "arguments");
  expect(printed.stdout).toContain('"limit":9007199254740993}');

  await world.sql("delete from approvals");
  expect(await recordsOf(world, "approval.", { ...EVERYTHING, publicUrl: "https://grants.example" })).toEqual(
    plain,
  );
});

test("a page is bounded in events and in bytes, joined intents included, and can leave out calls", async () => {
  const world = await trailWorld();
  await world.sql(
    `with calls as (select gen_random_uuid() as id from generate_series(1, 12))
     insert into events (kind, invocation, subject, tool, outcome, body)
     select 'call', id, 'ana', 'get_issue', null, json_build_object('groups', array[repeat('x', 500000)])::text from calls
     union all select 'outcome', id, null, null, 'completed', '{}' from calls`,
  );
  await world.acts(2_500);
  await world.verify();
  const read = async (after, options = {}) => {
    const page = await readRecords(world.db, { after, through: 2_524 }, { include: [], ...options });
    return [page.records.length, page.through];
  };

  expect(await read(0)).toEqual([5, 17]);
  expect(await read(24)).toEqual([2_000, 2_024]);
  expect(await read(0, { withCalls: false })).toEqual([1_976, 2_000]);
  expect(await read(2_524)).toEqual([0, 2_524]);
});

test("an event that takes another's number after a restore has another id", async () => {
  const world = await trailWorld();
  await world.acts(1);
  const [lost] = await recordsOf(world);
  await world.tamper(
    "truncate events, seals restart identity",
    "update chain set head_seq = default, head_hash = default",
  );
  await world.acts(1);

  const [next] = await recordsOf(world);

  expect([next.seq, next.id === lost.id]).toEqual([lost.seq, false]);
});

test("an event that toolgrant did not write is reported, and stops no later record", async () => {
  const world = await trailWorld();
  await world.sql(
    `insert into events (kind, invocation, outcome, body) values
       ('act', null, null, 'no JSON'), ('call', gen_random_uuid(), 'denied', '{'), ('system', null, null, 'null'),
       ('system', null, null, '{"type":"hold.placed"}')`,
  );
  await world.acts(1);

  const { records } = await world.admin("audit_records");

  expect(records.map(({ admin }) => admin.details.kind ?? admin.action)).toEqual([
    "act",
    "call",
    "system",
    "system",
    "note",
  ]);
  expect(records[0].admin.action).toBe("unreadable_event");
});

test("a record links to the console at the root of the server, as a refusal does", async () => {
  const world = await trailWorld();
  await world.acts(1);

  const records = await recordsOf(world, "admin", { publicUrl: "https://tools.acme.example/gateway" });

  expect(records).toMatchObject([{ url: "https://tools.acme.example/history" }]);
});
