import { expect, test } from "vitest";
import { toolRounds } from "../../src/agent/rounds/index.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { grant } from "../support/manifests.ts";
import { insatiable, sendDeltas, startModel } from "../support/model.ts";
import { ANSWER, PROVIDERS } from "../support/model-providers.ts";
import { createWorld, governing } from "../support/world.ts";

const question = { role: "user", content: "Is PAY-1 open?" };

async function ask(model, { messages = [question], ...options } = {}) {
  let made = 0;
  const client = {
    listTools: async () => ({ tools: [{ name: "get_issue" }] }),
    callTool: async () => ({ structuredContent: { calls: ++made } }),
  };
  const events = [];
  for await (const event of toolRounds({ client, model, messages, ...options })) events.push(event);
  return { ...events.at(-1), made, events };
}

test.for(Object.keys(PROVIDERS))("%s answers after its tools have run, and again", async (name) => {
  const model = await startModel(PROVIDERS[name]);
  for (const stream of [true, false]) {
    const first = await ask(model, { stream, rounds: 2 });
    expect(first).toMatchObject({ answer: ANSWER, made: 2, spent: true });
    expect(first.messages).toHaveLength(6);
    expect(Object.keys(first.events[1])).toEqual(["type", "id", "round", "name", "arguments"]);
    const messages = [...first.messages, question];
    expect(await ask(model, { stream, messages })).toMatchObject({ answer: ANSWER, made: 1 });
  }
});

test("a provider that wants its fields back is never refused, and gets none that only replies have", async () => {
  const model = await startModel(PROVIDERS.DeepSeek);
  await ask(model, { stream: false });
  expect(model.requests).toHaveLength(2);
  const fields = Object.keys(model.requests[1].messages[1]);
  expect(fields.sort()).toEqual(["content", "reasoning_content", "role", "tool_calls"]);
});

test("a call without arguments, after blank text, goes back in a form that Bedrock takes", async () => {
  const model = await startModel(({ messages }, res) => {
    if (messages.length > 1) return sendDeltas(res, [{ content: ANSWER }], "stop");
    const calls = [undefined, "", " "].map((text, index) => ({
      index,
      id: `call_${index}`,
      function: { name: "get_issue", arguments: text },
    }));
    return sendDeltas(res, [{ content: "\n\n" }, { tool_calls: calls }], "tool_calls");
  });
  expect(await ask(model)).toMatchObject({ answer: ANSWER, made: 3 });
  expect(model.requests[1].messages[1]).toMatchObject({
    content: null,
    tool_calls: Array(3).fill({ function: { arguments: "{}" } }),
  });
});

test("no tool runs after the budget, even if the model cannot be kept from asking", async () => {
  const model = await startModel((body, res) =>
    body.tools ? { calls: [["get_issue"]] } : PROVIDERS.Bedrock(body, res),
  );
  expect(await ask(model)).toMatchObject({ answer: "", made: 1, spent: true });
  expect(model.requests.map(({ tool_choice: choice }) => choice)).toEqual([
    undefined,
    undefined,
    "none",
    "none",
  ]);
});

test("if every form is refused, the first refusal is reported, whatever its shape", async () => {
  const model = await startModel((body, res) => {
    if (body.messages.length === 1) return PROVIDERS.DeepSeek(body, res);
    const reply = [{ error: { message: `Too long (${model.requests.length}).` } }];
    res.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await expect(ask(model)).rejects.toThrow("400 Too long (2).");
  expect(model.requests).toHaveLength(7);
});

test("a refusal inside a stream is heeded, and content that comes as parts is read", async () => {
  const parts = [
    { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
    { type: "text", text: ANSWER },
  ];
  const model = await startModel(({ tools, tool_choice: choice }, res) => {
    if (choice) return sendDeltas(res, [{ content: parts }], "stop");
    if (tools) return { calls: [["get_issue"]] };
    res.writeHead(200, { "content-type": "text/event-stream" });
    res.end('data: {"error":{"message":"ValidationException"}}\n\n');
  });
  expect(await ask(model)).toMatchObject({ answer: ANSWER, made: 1 });
});

test("a 64-bit id in a model's call keeps its digits, or the call is not made", async () => {
  const text = '{"id":1915883588174806058}';
  const sent = [];
  const client = {
    listTools: async () => ({ tools: [{ name: "get_issue" }] }),
    callTool: async (call) => sent.push(stringifyJson(call.arguments)) && { content: [] },
  };
  const model = await startModel(insatiable(["get_issue", text]));
  await ask(model, { client });
  expect(sent).toEqual([text]);

  model.script = (_, res) => {
    const call = `{"id":"a","function":{"name":"get_issue","arguments":${text}}}`;
    res.writeHead(200, { "content-type": "application/json" });
    res.end(`{"choices":[{"finish_reason":"tool_calls","message":{"tool_calls":[${call}]}}]}`);
  };
  await expect(ask(model, { client, stream: false })).rejects.toThrow("lost its last digits");
  expect(sent).toHaveLength(1);
});

test("the chat route takes back a provider's fields, but nothing that the model's host could fetch", async () => {
  const model = await startModel();
  const world = await createWorld({ env: model.env });
  world.put(...governing(await world.upstream()), grant("reads"));
  const daemon = await world.start("controller", "--dir", world.dir);
  const { token } = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  const post = (...messages) =>
    fetch(`${daemon.url}/api/v1/chat`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ messages }),
    });
  const lastEvent = async (response) => JSON.parse((await response.text()).split("data: ").at(-1));

  for (const name of ["Gemini", "DeepSeek", "OpenRouter", "Bedrock, thinking"]) {
    model.script = PROVIDERS[name];
    const { messages } = await lastEvent(await post(question));
    expect(await lastEvent(await post(...messages, question))).toMatchObject({ answer: ANSWER });
  }
  const image = { type: "image", source: { url: `${model.url}/cat.png` } };
  for (const message of [
    { ...question, reasoning_content: "Hm." },
    { role: "assistant", content: "", images: ["cat.png"] },
    { role: "assistant", content: "", thinking_blocks: [image] },
  ])
    expect((await post(message)).status).toBe(400);
});
