import { ResultSchema, UrlElicitationRequiredError } from "@modelcontextprotocol/sdk/types.js";
import { inputRequired } from "@modelcontextprotocol/server";
import { expect, test, vi } from "vitest";
import { text } from "../../support/upstream.ts";
import { answer, client, endpointAt, event, eventually, pair, SSE_TYPE, sent, serve } from "./world.ts";

const STATEFUL = { sdk: 1, stateful: true };

test.each([
  ["ping", {}],
  ["sampling/createMessage", -32601],
  ["elicitation/create", -32601],
  ["roots/list", -32601],
])("a server that sends %s during a call gets %j, and the call completes", async (method, expected) => {
  const run = async (_args, { context }) =>
    text(JSON.stringify(await context.sendRequest({ method }, ResultSchema).catch(({ code }) => code)));
  const { call } = await pair({ ...STATEFUL, tools: { echo: { run } } });
  expect((await call()).result).toEqual(text(JSON.stringify(expected)));
});

const MESSAGES = [{ role: "user", content: { type: "text", text: "Say yes." } }];
const FORM = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };

test.each([
  ["sampling", () => inputRequired.createMessage({ messages: MESSAGES, maxTokens: 1 })],
  ["a form", () => inputRequired.elicit(FORM)],
  ["roots", () => inputRequired.listRoots()],
])("a 2026 server that asks for %s is called once, and gets no answer", async (_, request) => {
  const run = () => inputRequired({ inputRequests: { wanted: request() } });
  const { upstream, call } = await pair({ tools: { echo: { run } } });

  expect(await call()).toEqual({ kind: "input-required" });
  expect(sent(upstream, "tools/call")).toHaveLength(1);
});

test("a 2025 server that wants a person to open a URL is asking for input too", async () => {
  const run = () => {
    throw new UrlElicitationRequiredError([
      { mode: "url", url: "https://a.example", message: "", elicitationId: "1" },
    ]);
  };
  const { call } = await pair({ ...STATEFUL, tools: { echo: { run } } });
  expect(await call()).toEqual({ kind: "input-required" });
});

test("pings between calls are answered, also after the server has closed that stream", async () => {
  const { upstream, call } = await pair(STATEFUL);
  await call();
  const [{ server, transport }] = upstream.sessions.values();

  for (const streams of [1, 2]) {
    await eventually(() => sent(upstream, "GET")).toHaveLength(streams);
    expect(await server.ping()).toEqual({});
    transport.closeStandaloneSSEStream();
  }
});

test.each([
  ["2025", STATEFUL, "GET"],
  ["2026", {}, "subscriptions/listen"],
])("a %s server's news of changed tools names the connector", async (_, options, method) => {
  const upstream = await serve(options);
  const onListChanged = vi.fn();
  await client({ events: { onListChanged } }).call(endpointAt(upstream.url));
  await eventually(() => sent(upstream, method)).toHaveLength(1);
  expect(onListChanged).not.toHaveBeenCalled();

  await vi.waitFor(async () => {
    await upstream.announceChange();
    expect(onListChanged).toHaveBeenCalledWith("tracker");
  }, 10_000);
});

test("news in a call's own stream counts, and news in a discovery does not start another", async () => {
  const upstream = await serve({ sdk: 1 });
  const onListChanged = vi.fn();
  const { call, discover } = client({ events: { onListChanged } });
  const news = event({ method: "notifications/tools/list_changed" });
  upstream.intercept(
    ({ id, method }, _req, res) =>
      method?.startsWith("tools/") &&
      res.writeHead(200, SSE_TYPE).end(news + event({ id, result: { tools: [] } })),
  );

  await discover(endpointAt(upstream.url));
  await call(endpointAt(upstream.url));
  expect(onListChanged.mock.calls).toEqual([["tracker"]]);
});

test("a server that restarts between calls costs no call", async () => {
  const { upstream, call } = await pair(STATEFUL);
  await call();
  const [{ server, transport }] = upstream.sessions.values();
  await eventually(() => sent(upstream, "GET")).toHaveLength(1);
  await server.ping();

  upstream.forgetSessions();
  await transport.close();
  await eventually(() => sent(upstream, "DELETE")).toHaveLength(1);

  expect((await call()).kind).toBe("result");
});

test.each([404, 405])("a server that answers the GET with %i keeps its session", async (status) => {
  const { upstream, call } = await pair(STATEFUL);
  answer(upstream, "GET", (res) => res.writeHead(status).end());
  await call();
  await eventually(() => sent(upstream, "GET")).toHaveLength(1);
  await call();
  await call();
  expect(sent(upstream, "initialize")).toHaveLength(1);
});

test("the stream is reopened after the server's retry, from its last event, or without one it has forgotten", async () => {
  const { upstream, call } = await pair(STATEFUL);
  answer(upstream, "GET", (res, _message, { headers }) => {
    const last = Number(headers["last-event-id"] ?? 0);
    if (last === 9) res.writeHead(400).end();
    else res.writeHead(200, SSE_TYPE).end(`id: ${last + 1}\nretry: 1\ndata: \n\n`);
  });
  await call();

  // With backoff in place of `retry`, these would take over two minutes.
  await eventually(() =>
    sent(upstream, "GET")
      .slice(0, 11)
      .map(({ headers }) => headers["last-event-id"]),
  ).toEqual([undefined, ..."123456789", undefined]);
  await call();
  expect(sent(upstream, "initialize")).toHaveLength(1);
});

test("a gateway's error does not lose the stream's place", async () => {
  const { upstream, call } = await pair(STATEFUL);
  answer(upstream, "GET", (res) => {
    if (sent(upstream, "GET").length > 1) res.writeHead(503).end();
    else res.writeHead(200, SSE_TYPE).end("id: e1\nretry: 1\ndata: \n\n");
  });
  await call();

  await eventually(() => sent(upstream, "GET").length).toBeGreaterThan(2);
  expect(sent(upstream, "GET")[2].headers["last-event-id"]).toBe("e1");
});

test("an endless event between calls is hung up on", async () => {
  const { upstream, call } = await pair(STATEFUL);
  let closed = 0;
  answer(upstream, "GET", (res) => {
    res.on("close", () => closed++);
    res.writeHead(200, SSE_TYPE).write(`data: ${"x".repeat(2 ** 21)}`);
  });
  await call();
  await eventually(() => closed).toBeGreaterThan(0);
});
