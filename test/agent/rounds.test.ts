import { createParser } from "eventsource-parser";
import { expect, onTestFinished, test, vi } from "vitest";
import { toolRounds } from "../../src/agent/rounds/index.ts";
import { createGate } from "../support/gate.ts";
import { toolgrant } from "../support/in-process.ts";
import { grant } from "../support/manifests.ts";
import { insatiable, sendDeltas, startModel } from "../support/model.ts";
import { governedProviders } from "../support/open-connector.ts";
import { text } from "../support/upstream.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

const ISSUE = ["tracker__get_issue", { key: "PAY-1" }];
const messages = [{ role: "user", content: "Is PAY-1 open?" }];

/** `tracker` has the default budget, `apps` its template's, and `wiki` its own. */
async function setUp(command, { spawn = false } = {}) {
  const model = await startModel(insatiable(ISSUE));
  const world = await createWorld({ spawn, env: model.env });
  const tracker = await world.upstream({
    tools: { get_issue: { run: ({ key }) => text(`${key} is open\x1b[2J`) } },
  });
  await governedProviders(
    world,
    { providers: { hackernews: {} } },
    ...governing(tracker),
    ...governing(tracker, { name: "wiki", connector: { maxToolRounds: 7 } }),
    grant("reads", { tools: ["get_issue", "list_comments"], arguments: { key: { glob: ["PAY-*"] } } }),
    grant("pages", { review: "wiki" }),
  );
  const daemon = await world.start(...command.map((word) => word.replace("DIR", world.dir)));
  return { model, world, tracker, daemon };
}

async function eventsOf(options) {
  const events = [];
  for await (const event of toolRounds({ messages, ...options })) events.push(event);
  return events;
}

test("the budget is checked between rounds, and the last request goes without tools", async () => {
  const { model, world, tracker, daemon } = await setUp(["broker"]);
  const { client } = await world.agent(daemon);
  onTestFinished(() => void vi.unstubAllEnvs());

  async function offered(options) {
    model.requests.length = 0;
    const done = (await eventsOf({ client, model, ...options })).at(-1);
    expect(done).toMatchObject({ answer: "That is all I could find.", spent: true });
    expect(model.requests.map((request) => "tools" in request)).toEqual([
      ...Array(done.rounds).fill(true),
      false,
    ]);
    return done.rounds;
  }

  for (const stream of [true, false]) {
    expect(await offered({ stream, connectors: ["tracker"] })).toBe(1);
    expect(await offered({ stream, connectors: ["apps"] })).toBe(4);
    expect(await offered({ stream, connectors: ["wiki"] })).toBe(7);
    expect(await offered({ stream, connectors: ["tracker", "apps"] })).toBe(4);
    expect(await offered({ stream })).toBe(7);
    expect(await offered({ stream, tools: ["tracker.get_issue"] })).toBe(1);
    for (const rounds of [2, 12]) {
      vi.stubEnv("TOOLGRANT_TOOL_ROUNDS", String(rounds));
      expect(await offered({ stream, rounds: 3 })).toBe(rounds);
    }
    vi.unstubAllEnvs();

    // Every call of the one round is made, and none that the model asks for after it.
    tracker.calls.length = 0;
    model.script = () => ({ text: "More!", calls: [ISSUE, ISSUE, ISSUE] });
    const done = (await eventsOf({ client, model, stream, connectors: ["tracker"] })).at(-1);
    expect(tracker.calls).toHaveLength(3);
    expect(done.messages.at(-1)).toEqual({ role: "assistant", content: "More!" });

    model.script = () => ({ text: "No need." });
    expect((await eventsOf({ client, model, stream })).at(-1)).toMatchObject({ rounds: 0, spent: false });
    model.script = insatiable(ISSUE);
  }
});

test("streaming or not, and with either SDK's client, a model reads its results and mistakes alike", async () => {
  const { model, world, tracker, daemon } = await setUp(["broker"]);
  const calls = [
    ISSUE,
    ["tracker__get_issue", { key: "HR-1" }],
    ["tracker__get_issue", '{"key": '],
    ["tracker__list_comments", { key: "PAY-1" }],
  ];
  model.script = ({ tools }) => (tools ? { text: "Let me look.", calls } : { text: "It is still open." });

  const transcripts = [];
  for (const [stream, sdk] of [
    [true, 2],
    [false, 1],
  ]) {
    const { client } = await world.agent(daemon, { sdk });
    const events = await eventsOf({ client, model, stream, connectors: ["tracker"], tools: ["get_issue"] });
    const of = (type) => events.filter((event) => event.type === type);
    expect(
      of("text")
        .map((event) => event.text)
        .join(""),
    ).toBe("Let me look.It is still open.");
    expect(of("text").length > 2).toBe(stream);
    expect(of("result").map(({ code, invocationId }) => [code, invocationId !== undefined])).toEqual([
      [undefined, true],
      ["argument_not_allowed", true],
      ["invalid_arguments", false],
      ["not_granted", false],
    ]);
    transcripts.push(JSON.stringify(model.requests.at(-1).messages).replace(/call_\d+/g, "call"));
  }

  expect(transcripts[0]).toBe(transcripts[1]);
  expect(transcripts[0]).toContain("PAY-1 is open");
  expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual(["tracker__get_issue"]);
  expect(tracker.calls.map(({ name }) => name)).toEqual(["get_issue", "get_issue"]);

  // With nothing but the broker's address and a key.
  const { token } = await world.admin("key_create", { subject: "ben" });
  const env = { ...model.env, TOOLGRANT_URL: daemon.url, TOOLGRANT_TOKEN: token };
  model.script = insatiable(["apps__list_apps"]);
  expect((await toolgrant(["ask", "Which apps?", "--json"], { env })).json).toMatchObject({
    budget: 4,
    rounds: 4,
  });
});

test("an endpoint's oddities are borne, and its failures are told without the key", async () => {
  const model = await startModel();
  const made = [];
  const client = {
    listTools: async () => ({ tools: [{ name: "echo" }] }),
    callTool: async (call) => made.push(call.arguments) && { structuredContent: call.arguments },
  };
  const run = (script, options = {}) =>
    eventsOf({ client, model: Object.assign(model, { script }), ...options });
  const whole = (args) => ({ tool_calls: [{ function: { name: "echo", arguments: args } }] });

  const events = await run(({ tools }, res) =>
    tools ? sendDeltas(res, [whole('{"n":1}'), whole({ n: 2 }), whole("")], "stop") : { text: "Done." },
  );
  expect(made).toEqual([{ n: 1 }, { n: 2 }, {}]);
  expect(new Set(events.filter(({ type }) => type === "call").map(({ id }) => id)).size).toBe(3);
  expect(events).toContainEqual(expect.objectContaining({ type: "result", text: '{"n":2}' }));

  for (const finish of [undefined, "length"])
    await expect(run((_, res) => sendDeltas(res, [whole("")], finish))).rejects.toThrow("broke off");
  expect(made).toHaveLength(3);
  const page = (_, res) => void res.writeHead(200, { "content-type": "text/html" }).end("<h1>Hello</h1>");
  await expect(run(page, { stream: false })).rejects.toThrow("cannot be read");
  const quoting = (_, res) => void res.writeHead(400).end(`No model for ${model.key}`);
  await expect(run(quoting)).rejects.toThrow(/400 No model for \[key\]$/);
  await expect(run(page, { model: { ...model, key: "other" } })).rejects.toThrow(
    /refused the key \(HTTP 401\)\.$/,
  );
  await expect(run(page, { tools: ["ehco"] })).rejects.toThrow('Did you mean "echo"?');
});

test("ask shows each call and result, and the chat route streams the same as its caller", async () => {
  const { model, world, tracker, daemon } = await setUp(["controller", "--dir", "DIR"], { spawn: true });
  const { token } = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  const ask = (env, ...args) =>
    toolgrant(["ask", "Is PAY-1 open?", ...args], { env: { ...world.env, TOOLGRANT_TOKEN: token, ...env } });

  const asked = await ask({}, "--connectors", "tracker");
  expect(asked).toMatchObject({ code: 0, stdout: "That is all I could find.\n" });
  expect(asked.stderr).toMatch(
    /→ tracker__get_issue \{"key":"PAY-1"\}\n← ok, receipt \S+\n {2}PAY-1 is open\\u\{1b\}/,
  );
  const { json } = await ask({ TOOLGRANT_TOOL_ROUNDS: "2" }, "--no-stream", "--json");
  expect(json).toMatchObject({ budget: 2, spent: true, calls: [{ round: 1 }, { round: 2, isError: false }] });

  const post = (body, { as = token, signal = undefined } = {}) =>
    fetch(`${daemon.url}/api/v1/chat`, {
      method: "POST",
      headers: { authorization: `Bearer ${as}`, "content-type": "application/json" },
      body: JSON.stringify({ messages, connectors: ["tracker"], ...body }),
      signal,
    });
  async function chat(body) {
    const events = [];
    const stream = await (await post(body)).text();
    expect(stream).not.toContain(model.key);
    createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) }).feed(stream);
    return events;
  }

  const events = await chat({ stream: false });
  expect(events.map(({ type }) => type)).toEqual(["start", "call", "result", "text", "done"]);
  expect((await world.receipts()).at(-1)).toMatchObject({
    subject: "ana",
    invocationId: events[2].invocationId,
  });
  const more = [...events.at(-1).messages, { role: "user", content: "Sure?" }];
  expect((await chat({ messages: more })).at(-1).messages).toHaveLength(more.length + 3);

  expect((await post({}, { as: "nobody" })).status).toBe(401);
  expect((await post({ connectors: ["hr"] })).status).toBe(404);
  expect((await post({ messages: [{ role: "user", content: [{ type: "image_url" }] }] })).status).toBe(400);
  model.script = (_, res) => void res.writeHead(400).end("Too long.");
  expect((await chat({})).at(-1)).toMatchObject({ type: "error", code: "model_failed" });

  // Those who leave give their places back, and their model is not waited for.
  const gate = createGate();
  let dropped = 0;
  model.script = (_, res) => res.on("close", () => dropped++) && gate.hold({ calls: [ISSUE] });
  const [requests, calls] = [model.requests.length, tracker.calls.length];
  const leaving = new AbortController();
  for (let chats = 0; chats < 4; chats++) await post({}, { signal: leaving.signal });
  expect((await post({})).status).toBe(429);
  await eventually(() => model.requests.length).toBe(requests + 4);
  leaving.abort();
  await eventually(() => dropped).toBe(4);
  gate.open();
  model.script = () => ({ text: "Hello." });
  expect((await chat({})).at(-1)).toMatchObject({ answer: "Hello." });
  expect(tracker.calls).toHaveLength(calls);
  expect(daemon.output).not.toContain(model.key);
});
