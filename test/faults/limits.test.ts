// Each limit just below and far above, in a process with a capped heap. The exact edges are in the unit tests.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { createObjectLimiter } from "../../src/core/manifest/parsed-file.ts";
import { connector, grant, policyTest, toYaml } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { callAs, tally } from "../support/runs.ts";
import { text } from "../support/upstream.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { cappedAt } from "./capped.ts";

const [KiB, MiB] = [2 ** 10, 2 ** 20];
const [JSON_TYPE, EVENTS] = [{ "content-type": "application/json" }, { "content-type": "text/event-stream" }];
const capped = () => createWorld({ spawn: true, env: cappedAt(256) });
const x = (length) => "x".repeat(length);
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const keyed = (length, value) => Object.fromEntries(times(length, (n) => [`k${n}`, value]));
const nested = (depth, wrap) => (depth === 0 ? {} : wrap(nested(depth - 1, wrap)));
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
const reply = (res, id, result) =>
  res.writeHead(200, JSON_TYPE).end(JSON.stringify({ jsonrpc: "2.0", id, result }));

function endlessly(res, type, chunk) {
  const endless = new Readable({ read: () => endless.push(chunk) });
  endless.pipe(res.writeHead(200, type));
}

/** Each level of `$defs` uses the one below twice, so `top` tries 2^levels leaves. */
function doubling(levels, leaf, property) {
  const ref = (level) => ({ $ref: `#/$defs/d${level}` });
  const $defs = Object.fromEntries(times(levels, (n) => [`d${n + 1}`, { anyOf: [ref(n), ref(n)] }]));
  return { type: "object", $defs: { ...$defs, d0: leaf }, properties: { a: property(ref(levels)) } };
}

/** A row is `[what the refusal says, just below, ...far above]`, and `outcomeOf` gives "ok" or the refusal. */
async function expectLimits(rows, outcomeOf) {
  for (const [name, [refusal, ...cases]] of Object.entries(rows)) {
    for (const [index, one] of cases.entries())
      expect
        .soft(await outcomeOf(one, `${name}-${index}`), `${name}-${index}`)
        .toMatch(index === 0 ? /^ok$/ : refusal);
  }
}
const casesOf = (rows) =>
  Object.entries(rows).flatMap(([name, [, ...cases]]) =>
    cases.map((one, index) => [`${name}-${index}`, one]),
  );

test("manifests", async () => {
  const world = await capped();
  const testOf = (name, value) =>
    toYaml(
      policyTest(name, {
        caller: { subject: "a" },
        deny: [{ connector: "a", tool: "b", arguments: { a: "HERE" } }],
      }),
    ).replace("HERE", value);
  const aliases = (levels) => `[&a0 x, ${times(levels, (n) => `&a${n + 1} [${times(9, () => `*a${n}`)}]`)}]`;
  const rows = { bytes: ["8 MiB", x(8 * MiB - KiB), "x"], aliases: ["aliases", aliases(4), aliases(40)] };
  world.write(
    Object.fromEntries(casesOf(rows).map(([name, value]) => [`${name}.yaml`, testOf(name, value)])),
  );
  truncateSync(join(world.dir, "bytes-1.yaml"), 1024 * MiB);

  const { diagnostics, objects } = (await world.run("validate", "--json")).json;

  expect(objects).toBe(2);
  const refusals = diagnostics.filter(({ code }) => ["file_too_large", "limit_exceeded"].includes(code));
  await expectLimits(
    rows,
    (_, name) => refusals.find(({ file }) => file === `${name}.yaml`)?.message ?? "ok",
  );
});

test("files past the limit of objects are not parsed, and nothing is assumed of them", () => {
  const within = createObjectLimiter();
  const files = times(5, (n) =>
    within(`${n}.yaml`, () => ({ objects: Array(100_000), broken: [], diagnostics: [] })),
  );

  expect(files.map(({ objects }) => objects.length)).toEqual([100_000, 100_000, 100_000, 0, 0]);
  expect(files.slice(3)).toMatchObject([
    { incomplete: true, diagnostics: [{ code: "too_many_objects" }] },
    { incomplete: true, diagnostics: [] },
  ]);
});

test("discovery", async () => {
  const world = await capped();
  const upstream = await world.upstream({ sdk: 1 });
  const tools = (length, more = {}) =>
    times(length, (n) => ({ name: `t${n}`, inputSchema: { type: "object" }, ...more }));
  const listing =
    (...of) =>
    (res, { id }) =>
      reply(res, id, { tools: tools(...of) });
  const pages =
    (last) =>
    (res, { id, params: { cursor = "1" } = {} }) =>
      reply(res, id, { tools: [], nextCursor: cursor < last ? String(Number(cursor) + 1) : null });
  const rows = {
    time: ["discoveryTime", listing(1), () => {}],
    pages: ["100 pages", pages(100), pages(Infinity)],
    bytes: [
      "8 MiB",
      listing(255, { description: x(32_768) }),
      (res) => endlessly(res, JSON_TYPE, x(64 * KiB)),
    ],
    tools: ["1,000 tools", listing(1_000), listing(100_000)],
  };
  const answers = Object.fromEntries(casesOf(rows));
  upstream.intercept((message, { headers }, res) => {
    if (message.method === "tools/list") answers[headers["x-case"]](res, message);
    return message.method === "tools/list";
  });
  const specOf = (name) => ({
    ...{ url: upstream.url, headers: { "X-Case": name }, discovery: { request: "1" } },
    limits: { discoveryTime: name === "time-1" ? "2s" : "2m" },
  });
  world.put(...Object.keys(answers).map((name) => connector(name, specOf(name))));

  await world.run("apply", "--yes");

  const { connectors } = await world.admin("status");
  await expectLimits(rows, (_, name) => {
    const { state, problem } = connectors.find((one) => one.name === name);
    return state === "connected" ? "ok" : problem?.message;
  });
});

test("tools and their schemas", async () => {
  const world = await capped();
  const schema = (more) => ({ inputSchema: { type: "object", ...more } });
  const deep = (depth) => schema({ default: nested(depth, (a) => ({ a })) });
  const refs = (levels) => ({ inputSchema: doubling(levels, { type: "string" }, (top) => top) });
  const rows = {
    name: ["limit is 128", { name: x(128) }, { name: x(100_000) }],
    description: ["32,768", { description: x(32_768) }, { description: x(2 * MiB) }],
    bytes: ["schemaBytes", schema({ title: x(127 * KiB) }), schema({ title: x(2 * MiB) })],
    depth: [/deep|levels/, deep(62), deep(1_000)],
    nodes: [
      "10,000",
      schema({ examples: Array(9_990).fill(0) }),
      schema({ examples: Array(500_000).fill(0) }),
    ],
    refs: ["10,000", refs(11), refs(30)],
  };
  const toolOf = (one, name) => ({ name, ...schema({}), ...one });
  const upstream = await world.upstream({ sdk: 1 });
  const tools = casesOf(rows).map(([name, one]) => toolOf(one, name));
  upstream.intercept(({ id, method }, _, res) => method === "tools/list" && reply(res, id, { tools }));
  world.put(connector("tracker", { url: upstream.url }));

  const found = (await world.json("discover", "tracker")).tools;

  await expectLimits(rows, (one, name) => {
    const { problems } = found.find(
      (tool) => tool.name.slice(0, 129) === toolOf(one, name).name.slice(0, 129),
    );
    return problems.join() || "ok";
  });
});

async function brokered(tools, limits) {
  const world = await capped();
  const upstream = await world.upstream({ sdk: 1, json: true, tools });
  const servers = governing(upstream, { connector: { limits } });
  await world.apply(...servers, grant("all", { tools: Object.keys(tools) }));
  const newKey = (subject) => world.admin("key_create", { subject, groups: ["payments"] });
  return { world, upstream, newKey, broker: await world.start("broker") };
}

test("arguments, and the work of validating them", async () => {
  const tried = (leaf, property) => ({ inputSchema: doubling(10, leaf, property) });
  const tools = {
    any: {},
    items: tried({ type: "string" }, (top) => ({ items: { anyOf: [top, { type: "number" }] } })),
    contains: tried({ type: "string" }, (top) => ({ contains: top })),
    pattern: tried({ pattern: "[a-z]+\\d" }, (top) => top),
    constant: tried({ const: [1] }, (top) => top),
  };
  const { broker, newKey } = await brokered(tools, {});
  const [key, zeros] = [await newKey("ana"), (length) => Array(length).fill(0)];
  const any = (...all) => all.map((args) => ["any", args]);
  const rows = {
    bytes: ["argumentBytes", ...any({ a: x(65_000), b: x(65_000) }, keyed(60, x(65_000)))],
    string: ["stringBytes", ...any({ a: x(65_536) }, { a: x(3 * MiB) })],
    depth: ["32 levels", ...any(...[31, 1_000].map((depth) => nested(depth, (a) => ({ a }))))],
    items: ["10,000 items", ...any({ a: zeros(10_000) }, { a: zeros(400_000) })],
    keys: ["1,000 keys", ...any(keyed(1_000, 0), keyed(200_000, 0))],
    steps: [
      "2,000,000 steps",
      ["items", { a: zeros(200) }],
      ...["items", "contains", "constant"].map((tool) => [tool, { a: zeros(10_000) }]),
      ["pattern", { a: x(65_536) }],
    ],
  };

  await expectLimits(rows, async ([tool, args]) => {
    const { code, text } = await callAs(broker, key, tool, args);
    return code === "invalid_arguments" ? text : code;
  });
});

test("responses", async () => {
  const { world, upstream, broker, newKey } = await brokered({ any: {} }, {});
  const hasty = { connector: { limits: { silenceTime: "2s", callTime: "4s" } } };
  const key = await newKey("ana");
  const result =
    (length) =>
    (res, { id }) =>
      reply(res, id, text(x(length)));
  const after =
    (chatter) =>
    (res, { id }) =>
      res.writeHead(200, EVENTS).end(chatter + event({ id, result: text("") }));
  const asks = (length) => after(times(length, (n) => event({ id: `s${n}`, method: "roots/list" })).join(""));
  function progressing(res, { params: { _meta } }) {
    res.writeHead(200, EVENTS);
    const progress = event({ method: "notifications/progress", params: { ..._meta, progress: 1 } });
    const timer = setInterval(() => res.write(progress), 20);
    res.on("close", () => clearInterval(timer));
  }
  const outcomeOf = async (answer) => {
    upstream.intercept((message, _, res) => {
      if (message.method === "tools/call") answer(res, message);
      return message.method === "tools/call";
    });
    const { code, text } = await callAs(broker, key, "any");
    return code === "ok" ? code : text;
  };

  await expectLimits(
    {
      stream: ["streamBytes", after(`:${x(MiB - KiB)}\n\n`), (res) => endlessly(res, EVENTS, x(64 * KiB))],
      result: ["resultBytes", result(255 * KiB), result(MiB - KiB)],
      requests: ["requestsPerCall", asks(11), asks(10_000)],
    },
    outcomeOf,
  );
  await world.apply(...governing(upstream, hasty));
  expect(await outcomeOf(() => {})).toContain("silenceTime");
  expect(await outcomeOf(progressing)).toContain("callTime");
});

test.runIf(hasPostgres)("calls in flight", { timeout: 180_000 }, async () => {
  const { upstream, broker, newKey } = await brokered({ any: {} }, { silenceTime: "5m", callTime: "5m" });
  const waiting = [];
  upstream.intercept(
    ({ id, method }, _, res) => method === "tools/call" && waiting.push(() => reply(res, id, text(""))),
  );
  const send = (length, key) => Promise.all(times(length, () => callAs(broker, key, "any")));
  const keys = await Promise.all(times(17, (n) => newKey(`agent-${n}`)));
  const refusals = async (key) => [...new Set((await send(600, key)).map((refused) => refused.text))];

  const held = [];
  for (const key of keys.slice(0, 16)) {
    held.push(send(256, key));
    await eventually(() => waiting.length).toBe(held.length * 256);
  }
  expect(await refusals(keys[0])).toEqual([expect.stringContaining("limit of 256 calls")]);
  expect(await refusals(keys[16])).toEqual([expect.stringContaining("limit of 4,096 calls")]);

  for (const answer of waiting) answer();
  expect(tally((await Promise.all(held)).flat())).toEqual({ ok: 4_096 });
});
