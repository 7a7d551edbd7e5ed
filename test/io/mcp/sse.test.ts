// What is particular to HTTP+SSE. The tests over SERVERS cover its listings and ordinary calls.
import { createGzip } from "node:zlib";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { startEverything } from "../../support/everything.ts";
import { createGate } from "../../support/gate.ts";
import { text } from "../../support/upstream.ts";
import {
  answer,
  BEARER,
  client,
  endpointAt,
  event,
  eventually,
  pair,
  SECRET,
  SSE_TYPE,
  sent,
  serve,
} from "./world.ts";

const SSE = { transport: "sse" };
const lost = (cause) => ({ kind: "lost", cause });
const http = (status, sessionLost = false) => ({ kind: "http-error", status, sessionLost });
const streamOf = (upstream) => [...upstream.sessions.values()].at(-1).stream;
const naming = (address) => `event: endpoint\ndata: ${address}\n\n`;

test("the reference server is discovered and called, and its progress arrives", async () => {
  const everything = await startEverything({ sse: true });
  onTestFinished(() => everything.close());
  const { discover, call } = client();
  const endpoint = endpointAt(everything.url, SSE);
  const onProgress = vi.fn();
  const slow = { name: "trigger-long-running-operation", arguments: { duration: 0.02, steps: 2 } };

  expect((await discover(endpoint)).catalog.tools.map(({ name }) => name)).toContain("get-sum");
  expect((await call(endpoint, { ...slow, onProgress })).kind).toBe("result");
  expect(onProgress).toHaveBeenLastCalledWith({ progress: 2, total: 2 });
});

test("each owner has a stream of its own, on which overlapping calls get their own answers", async () => {
  const gate = createGate();
  const run = ({ n }) => (n === 0 ? gate.hold(text("0")) : text(String(n)));
  const { upstream, upstreams, call } = await pair({ sse: true, tools: { echo: { run } } });

  const first = call({ arguments: { n: 0 } });
  await gate.reached;
  const others = await Promise.all([
    call({ arguments: { n: 1 } }),
    call({ owner: "bo", arguments: { n: 2 } }),
  ]);
  gate.open();

  expect([await first, ...others].map(({ result }) => result)).toEqual(["0", "1", "2"].map(text));
  const sessionOf = (n) => upstream.calls.find((one) => one.arguments.n === n).session;
  expect(sessionOf(1)).toBe(sessionOf(0));
  expect(sessionOf(2)).not.toBe(sessionOf(0));
  upstreams.endSessionsOf(new Set(["ana"]));
  await eventually(() => [...upstream.sessions.keys()]).toEqual([sessionOf(2)]);
  upstreams.dropSilently(() => true);
  await eventually(() => upstream.sessions.size).toBe(0);
});

test.each([
  ["another port", (_own, other) => other.href],
  ["another port, with no scheme", (_own, other) => `//${other.host}/messages`],
  ["another port, after backslashes", (_own, other) => `\\\\${other.host}/messages`],
  ["another name for the host", (own) => `http://localhost:${own.port}/messages`],
  ["another scheme", (own) => `https://${own.host}/messages`],
  ["a blob of the same origin", (own) => `blob:${own.origin}/messages`],
  ["a user name", (own) => `http://ana@${own.host}/messages`],
  ["no URL", () => "http://"],
])("an endpoint event that names %s is refused, and nothing is posted", async (_, addressOf) => {
  const other = await serve();
  const { upstream, call } = await pair({ sse: true }, BEARER, SECRET);
  const address = addressOf(new URL(upstream.url), new URL(other.url));
  answer(upstream, "GET", (res) => res.writeHead(200, SSE_TYPE).write(naming(address) + naming("/next")));

  expect((await call()).problem.message).toContain("names no address on the origin");
  expect(upstream.requests.map(({ method }) => method)).toEqual(["GET"]);
  expect(other.connections).toBe(0);
});

test("a later endpoint event moves nothing", async () => {
  const other = await serve();
  const { upstream, call } = await pair({ sse: true });
  await call();
  streamOf(upstream).write(naming(other.url));

  expect([(await call()).kind, (await call()).kind]).toEqual(["result", "result"]);
  expect(other.connections).toBe(0);
});

test.each([
  [
    "a redirect",
    (res, _, req) => res.writeHead(307, { location: req.url }).end(),
    "redirects are not followed",
  ],
  ["a 401 that quotes the credential", (res) => res.writeHead(401).end(SECRET), "HTTP 401"],
  ["a page", (res) => res.writeHead(200, { "content-type": "text/html" }).end(), "not that of an MCP server"],
  ["a stream that ends", (res) => res.writeHead(200, SSE_TYPE).end(), "connection ended"],
  ["an endless event", (res) => res.writeHead(200, SSE_TYPE).write("data: ".padEnd(9000)), "streamBytes"],
  ["silence", (res) => res.writeHead(200, SSE_TYPE).write(": hello\n\n"), "silenceTime"],
])("a GET answered with %s is a problem, and is not repeated", async (name, write, expected) => {
  const limits = { streamBytes: 4096, ...(name === "silence" && { silenceTime: "1s" }) };
  const { upstream, call } = await pair({ sse: true }, { ...BEARER, limits }, SECRET);
  answer(upstream, "GET", write);

  const { problem } = await call();

  expect(problem.message).toContain(expected);
  expect(JSON.stringify(problem)).not.toContain(SECRET);
  expect(upstream.requests).toHaveLength(1);
});

test("the guard holds, and the wrong transport is named in the hint", async () => {
  const upstream = await serve({ sse: true });
  const guarded = client({ settings: { allowNetworks: [], allowHttp: true } });

  expect((await guarded.call(endpointAt(upstream.url, SSE))).problem.message).toContain(
    "not a public address",
  );
  expect(upstream.connections).toBe(0);
  expect((await client().call(endpointAt(upstream.url))).problem.hint).toContain("transport: sse");
});

const accept = (res) => res.writeHead(202).end();
const progress = (progressToken) =>
  event({ method: "notifications/progress", params: { progressToken, progress: 1 } });

test.each([
  ...[307, 401, 500].map((status) => [
    `HTTP ${status}`,
    ({ res, req }) => res.writeHead(status, { location: req.url }).end(),
    http(status),
  ]),
  ["a 404", ({ res }) => res.writeHead(404).end(), http(404, true)],
  ["a 400 for the session", ({ res }) => res.writeHead(400).end("Invalid session ID"), http(400, true)],
  ["a reset", ({ res }) => res.socket.resetAndDestroy(), lost("cut")],
  ["a 202 and the end of the stream", ({ res, stream }) => accept(res) && stream.end(), lost("cut")],
  [
    "the end of the stream and a 404",
    ({ res, stream }) => stream.end(() => res.writeHead(404).end()),
    http(404, true),
  ],
  [
    "a result and never a status",
    ({ id, stream }) => stream.write(event({ id, result: {} })),
    { kind: "result", result: {} },
  ],
  [
    "a result that is text",
    ({ id, res, stream }) => accept(res) && stream.write(event({ id, result: "Done." })),
    lost("malformed"),
  ],
  [
    "progress past streamBytes",
    ({ id, res, stream }) => accept(res) && stream.write(progress(id).repeat(50)),
    lost("streamBytes"),
  ],
  [
    "twelve requests of its own",
    ({ res, stream }) => accept(res) && stream.write(event({ id: 1, method: "roots/list" }).repeat(12)),
    lost("requestsPerCall"),
  ],
])("a call answered with %s is sent once, and the next call works", async (_, write, expected) => {
  const { upstream, call } = await pair({ sse: true }, { limits: { streamBytes: 4096 } });
  answer(upstream, "tools/call", (res, { id }, req) => write({ res, req, id, stream: streamOf(upstream) }));

  expect(await call()).toEqual(expected);
  upstream.intercept(undefined);
  expect((await call()).kind).toBe("result");
  expect(sent(upstream, "tools/call")).toHaveLength(2);
});

test("once a call has made progress, a 404 to its POST does not pass for proof that nothing ran", async () => {
  const { upstream, call } = await pair({ sse: true }, { limits: { silenceTime: "1s" } });
  let post;
  answer(upstream, "tools/call", (res, { id }) => {
    post = res;
    streamOf(upstream).write(progress(id));
  });

  expect(await call({ onProgress: () => post.writeHead(404).end() })).toEqual(lost("silenceTime"));
  await eventually(() => sent(upstream, "notifications/cancelled")).toHaveLength(1);
});

test("a call whose stream has ended since it was prepared is unsent", async () => {
  const { upstream, upstreams, endpoint } = await pair({ sse: true });
  const { session } = await upstreams.prepare(endpoint, "ana");
  streamOf(upstream).destroy();
  await eventually(() => upstreams.isReady(endpoint, "ana")).toBe(false);

  expect(await session.callOnce({ name: "echo", arguments: {}, definition: {} })).toMatchObject({
    kind: "unsent",
    problem: { message: "The server had ended its SSE stream." },
  });
  expect(upstream.requests.map(({ method }) => method)).toEqual([
    "GET",
    "initialize",
    "notifications/initialized",
  ]);
});

test("streamBytes binds each call and not the stream, and a listing has its own limit", async () => {
  const tools = { echo: { description: "x".repeat(9000), run: ({ n }) => text("é".repeat(n)) } };
  const { call, discover } = await pair({ sse: true, tools }, { limits: { streamBytes: 4096 } });

  for (const n of [1900, 1900, 1900]) expect((await call({ arguments: { n } })).kind).toBe("result");
  expect(await call({ arguments: { n: 2100 } })).toEqual(lost("streamBytes"));
  expect((await discover()).kind).toBe("catalog");
});

test.each(["identity", "gzip"])(
  "a 2024-11-05 server's endless result in %s is hung up on",
  async (encoding) => {
    const { upstream, call } = await pair({ sse: true });
    let stream;
    let isHungUp = false;
    const write = (frame, then) => stream.write(frame, () => (stream.flush ? stream.flush(then) : then?.()));
    const pour = () => isHungUp || write("x".repeat(65_536), () => setImmediate(pour));
    upstream.intercept(({ id, method }, req, res) => {
      if (req.method === "GET") {
        res
          .writeHead(200, { ...SSE_TYPE, "content-encoding": encoding })
          .on("close", () => (isHungUp = true));
        stream = encoding === "gzip" ? createGzip() : res;
        if (stream !== res) stream.pipe(res);
        write(naming("messages"));
      } else accept(res);
      if (method === "initialize") write(event({ id, result: { protocolVersion: "2024-11-05" } }));
      if (method === "tools/call") write("data: ", pour);
      return true;
    });

    expect(await call()).toEqual(lost("streamBytes"));
    await eventually(() => isHungUp).toBe(true);
  },
);

test("pings are answered, requests for input are refused, and news of changed tools is heard", async () => {
  const methods = ["ping", "sampling/createMessage", "elicitation/create", "roots/list"];
  const run = async (_args, { context }) => {
    const ask = (method) => context.sendRequest({ method }, ResultSchema).catch(({ code }) => code);
    return text(JSON.stringify(await Promise.all(methods.map(ask))));
  };
  const upstream = await serve({ sse: true, tools: { echo: { run } } });
  const onListChanged = vi.fn();

  const { result } = await client({ events: { onListChanged } }).call(endpointAt(upstream.url, SSE));
  await upstream.announceChange();

  expect(result).toEqual(text("[{},-32601,-32601,-32601]"));
  await eventually(() => onListChanged.mock.calls).toEqual([["tracker"]]);
});
