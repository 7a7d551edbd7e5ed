import { expect, test } from "vitest";
import { toolRounds } from "../../src/agent/rounds/index.ts";
import { createGate } from "../support/gate.ts";
import { toolgrant } from "../support/in-process.ts";
import { grant } from "../support/manifests.ts";
import { startModel } from "../support/model.ts";
import {
  FILTERED,
  finishing,
  hanging,
  NO_CREDIT,
  PROVIDER_DOWN,
  strictAboutOrder,
  TOO_LONG,
} from "../support/model-failures.ts";
import { PROVIDERS } from "../support/model-providers.ts";
import { text } from "../support/upstream.ts";
import { createWorld, governing } from "../support/world.ts";

const question = { role: "user", content: "File two issues." };
const FILE = ["tracker__create_issue", { key: "PAY", title: "Refunds" }];

/** The events so far, the error that ended them if one did, and how many calls were made. */
async function ask(model, { onCall = () => {}, ...options } = {}) {
  const outcome = { events: [], made: 0 };
  const client = {
    listTools: async () => ({ tools: [{ name: FILE[0] }] }),
    async callTool() {
      onCall(++outcome.made);
      return text(`Filed PAY-${outcome.made}`);
    },
  };
  try {
    for await (const event of toolRounds({ client, model, messages: [question], ...options }))
      outcome.events.push(event);
  } catch (error) {
    outcome.error = error;
  }
  return { ...outcome, last: outcome.events.at(-1) };
}

const lastCheckpoint = ({ events }) => events.findLast(({ type }) => type === "checkpoint").messages;

test.for([
  ...Object.entries(TOO_LONG).map(([name, script]) => [name, /too long for the model/, script]),
  ...Object.entries(FILTERED).map(([name, script]) => [name, /content filter/, script]),
  ["an empty account", /account's credit/, NO_CREDIT],
  ["a gateway", /Provider returned error Try again later/, PROVIDER_DOWN],
  ["Gemini's failed call", /broke off\./, finishing("function_call_filter: MALFORMED_FUNCTION_CALL", {})],
])("the refusal of %s is told as %s, and the URL is not blamed", async ([, words, script]) => {
  const model = await startModel(script);
  for (const stream of [true, false]) {
    const { error } = await ask(model, { stream });
    expect(error.code).toBe("model_failed");
    expect(`${error.message} ${error.hint}`).toMatch(words);
    expect(error.hint).not.toContain("URL");
  }
  expect(model.requests).toHaveLength(2);
});

test.for([
  ["stop", null, "empty"],
  ["stop", "\n", "empty"],
  ["length", null, "cut"],
  ["length", "First,", "cut"],
  ["content_filter", null, "filtered"],
  ["content_filter", "First,", "filtered"],
])("a reply that ends with %s after %j is %s", async ([finish, content, code]) => {
  const model = await startModel(finishing(finish, { content }));
  for (const stream of [true, false]) {
    const { last } = await ask(model, { stream });
    expect(last).toMatchObject({ type: "done", answer: content ?? "", incomplete: { code } });
    expect(last.messages).toHaveLength(content?.trim() ? 2 : 1);
  }
});

test("a call in a reply that a filter or an error ended is not made", async () => {
  const model = await startModel();
  for (const finish of ["content_filter", "error"]) {
    model.script = finishing(finish, {
      tool_calls: [{ id: "a", function: { name: FILE[0], arguments: "" } }],
    });
    expect(await ask(model)).toMatchObject({
      made: 0,
      error: { message: expect.stringContaining("none of its calls") },
    });
  }
});

test("a model that falls silent, or drops the connection, is given up", async () => {
  const model = await startModel();
  for (const script of [() => {}, hanging])
    for (const stream of [true, false]) {
      model.script = script;
      expect((await ask({ ...model, timeout: 100 }, { stream })).error.message).toContain(
        "sent nothing for 100ms",
      );
    }

  model.script = (_, res) =>
    void res.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n", () => res.destroy());
  expect((await ask(model)).error.message).toContain("closed the connection");
});

test("a conversation goes on from its last checkpoint, which tells what became of each call", async () => {
  const model = await startModel(() => ({ calls: [FILE, FILE, FILE] }));
  function onCall(count) {
    if (count === 2) throw new Error("The broker is gone.");
  }
  const messages = lastCheckpoint(await ask(model, { checkpoints: true, onCall }));
  expect(messages.slice(2).map(({ content }) => content)).toEqual([
    "Filed PAY-1",
    expect.stringContaining("may have taken effect"),
    expect.stringContaining("was not made"),
  ]);

  model.script = strictAboutOrder(() => ({ text: "One is filed." }));
  expect((await ask(model, { messages: [...messages, question] })).last.answer).toBe("One is filed.");
});

test.for(Object.keys(PROVIDERS))("%s takes back a conversation that an error interrupted", async (name) => {
  const model = await startModel((body, res) =>
    (body.messages.length > 1 ? NO_CREDIT : PROVIDERS[name])(body, res),
  );
  const messages = [...lastCheckpoint(await ask(model, { checkpoints: true })), question];

  model.script = PROVIDERS[name];
  expect((await ask(model, { messages })).last.type).toBe("done");
  expect(JSON.stringify(model.requests.at(-1).messages.slice(0, 3))).toContain("Filed PAY-1");
});

async function filing(script) {
  const model = await startModel(script);
  const world = await createWorld({ env: model.env });
  const tracker = await world.upstream();
  await world.apply(...governing(tracker), grant("files", { tools: ["create_issue"] }));
  const { token } = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  return { model, world, tracker, token };
}

test("ask says why an answer is not whole, and which calls were sent before an error", async () => {
  const { model, world, token } = await filing(finishing("length", { content: "First," }));
  const run = (env) =>
    toolgrant(["ask", "File it.", "--json"], { env: { ...world.env, TOOLGRANT_TOKEN: token, ...env } });
  expect(await run()).toMatchObject({
    json: { answer: "First,", incomplete: { code: "cut" } },
    stderr: expect.stringContaining("cut off"),
  });

  model.script = (body, res) => (body.tools ? { calls: [FILE] } : TOO_LONG.OpenAI(body, res));
  expect((await run()).json.error.hint).toContain("already sent 1 call (tracker__create_issue)");

  model.script = hanging;
  expect((await run({ TOOLGRANT_MODEL_TIMEOUT: "100ms" })).json.error.message).toContain("sent nothing");
  expect((await run({ TOOLGRANT_MODEL_TIMEOUT: "100" })).json.error.code).toBe("invalid_setting");
});

test("a chat makes no call once its session has ended on another controller, or has expired", async () => {
  const { model, world, tracker, token } = await filing();
  const [first, second] = [
    await world.start("controller", "--dir", world.dir),
    await world.start("controller", "--dir", world.dir),
  ];
  const post = ({ url }, path, body, cookie = "") =>
    fetch(`${url}${path}`, {
      method: "POST",
      headers: { cookie, "toolgrant-console": url, "content-type": "application/json" },
      body: JSON.stringify(body),
    });

  for (const end of [
    (cookie) => post(second, "/auth/sign-out", {}, cookie),
    () => world.sql("update console_sessions set expires_at = now()"),
  ]) {
    const signedIn = await post(first, "/auth/key", { key: token });
    const cookie = signedIn.headers.getSetCookie().at(-1).split(";")[0];
    const gate = createGate();
    model.script = ({ tools }) => (tools ? gate.hold({ calls: [FILE] }) : { text: "Filed." });
    const chat = await post(first, "/api/v1/chat", { messages: [question] }, cookie);
    await gate.reached;
    await end(cookie);
    gate.open();

    const lastEvent = JSON.parse((await chat.text()).split("data: ").at(-1));
    expect(lastEvent).toMatchObject({
      type: "error",
      code: "unauthorized",
      message: "Your session has ended.",
    });
    expect(tracker.calls).toEqual([]);
  }
});
