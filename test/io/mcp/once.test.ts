import { describe, expect, test } from "vitest";
import { text } from "../../support/upstream.ts";
import { answer, event, JSON_TYPE, pair, rpc, SSE_TYPE, sendJson, sent } from "./world.ts";

const status = (code) => (res, _message, req) =>
  res.writeHead(code, { location: req.url, "retry-after": "0", "www-authenticate": "Bearer" }).end("No.");
const http = (code) => ({ kind: "http-error", status: code, sessionLost: false });
const lost = (cause) => ({ kind: "lost", cause });
const error = (code) => ({ code, message: "No." });
const stream = (res) => res.writeHead(200, SSE_TYPE);
const result = text("Done.");
const done = { kind: "result", result };

const CASES = [
  ...[301, 307, 308, 401, 403, 408, 413, 421, 429, 500, 503].map((code) => [
    `HTTP ${code}`,
    status(code),
    http(code),
  ]),
  ["a 400 in plain text", status(400), http(400)],
  [
    "a 400 for no id",
    (res) => sendJson(res, { id: null, error: error(-32700) }, 400),
    { ...http(400), text: "No." },
  ],
  [
    "a 400 that is cut off",
    (res) => res.writeHead(400, JSON_TYPE).write("{", () => res.destroy()),
    http(400),
  ],
  [
    "a 400 for our id",
    (res, { id }) => sendJson(res, { id, error: error(-32020) }, 400),
    { kind: "rpc-error", code: -32020, text: "No." },
  ],
  [
    "a 500 for our id",
    (res, { id }) => sendJson(res, { id, error: error(-32601) }, 500),
    { ...http(500), text: "No." },
  ],
  [
    "a request for input",
    (res, { id }) => sendJson(res, { id, result: { resultType: "input_required", requestState: "s" } }),
    { kind: "input-required" },
  ],
  ["a task", (res, { id }) => sendJson(res, { id, result: { resultType: "task" } }), lost("malformed")],
  ["a reset", (res) => res.socket.resetAndDestroy(), lost("cut")],
  ["a close", (res) => res.socket.end(), lost("cut")],
  ["half a body", (res) => res.writeHead(200, JSON_TYPE).write('{"id"', () => res.destroy()), lost("cut")],
  ["a stream with no result", (res) => stream(res).end(": nothing\n\n"), lost("cut")],
  ["half an event", (res, { id }) => stream(res).end(event({ id, result }).slice(0, -9)), lost("cut")],
  ["a 202", (res) => res.writeHead(202).end(), lost("malformed")],
  ["broken JSON", (res) => res.writeHead(200, JSON_TYPE).end("{"), lost("malformed")],
  ["a wrong id", (res, { id }) => sendJson(res, { id: id + 1, result }), lost("malformed")],
  ["a wrong id in SSE", (res, { id }) => stream(res).end(event({ id: `${id}x`, result })), lost("malformed")],
  ["our id as text", (res, { id }) => sendJson(res, { id: `${id}`, result }), done],
  ["a null error", (res, { id }) => sendJson(res, { id, result, error: null }), done],
  [
    "an error with a null result",
    (res, { id }) => sendJson(res, { id: `${id}`, result: null, error: { ...error(-32602), data: "Why." } }),
    { kind: "rpc-error", code: -32602, text: "No.: Why." },
  ],
  ["a result that is text", (res, { id }) => sendJson(res, { id, result: "Done." }), lost("malformed")],
  [
    "a result and an error",
    (res, { id }) => sendJson(res, { id, result, error: error(-32601) }),
    lost("malformed"),
  ],
  [
    "an unknown encoding",
    (res) => res.writeHead(200, { ...JSON_TYPE, "content-encoding": "x" }).end("{}"),
    lost("malformed"),
  ],
  [
    "broken gzip",
    (res) => res.writeHead(200, { ...JSON_TYPE, "content-encoding": "gzip" }).end("{}"),
    lost("malformed"),
  ],
  ["a batch", (res, { id }) => res.writeHead(200, JSON_TYPE).end(`[${rpc({ id, result })}]`), done],
  [
    "a result, then a cut",
    (res, { id }) => stream(res).write(event({ id, result }), () => res.destroy()),
    done,
  ],
  [
    "early hints",
    (res, { id }) => res.writeEarlyHints({ link: "</a>; rel=preload" }, () => sendJson(res, { id, result })),
    done,
  ],
  [
    "other messages first, with a BOM and CRLF",
    (res, { id }) => {
      const others = [{ method: "notifications/message" }, { id: -1, result: {} }];
      res.writeHead(200, { "content-type": "Text/Event-Stream; charset=utf-8" });
      res.end(`\ufeff${[...others, { id, result }].map(event).join("").replaceAll("\n", "\r\n")}`);
    },
    done,
  ],
];

describe.each([
  ["2026", { sdk: 2 }],
  ["2025", { sdk: 1, stateful: true }],
])("a %s server", (_, options) => {
  test.each(CASES)(
    "that answers with %s is called once, and the next call works",
    async (_, write, expected) => {
      const { upstream, call } = await pair(options);
      await call();
      answer(upstream, "tools/call", write);

      expect(await call()).toEqual(expected);
      upstream.intercept(undefined);
      expect((await call()).kind).toBe("result");
      expect(sent(upstream, "tools/call")).toHaveLength(3);
    },
  );
});

test("a call to a server that has gone since it was prepared is unsent", async () => {
  const { upstream, upstreams, endpoint } = await pair({ sdk: 1 });
  upstream.intercept((_message, _req, res) => void res.setHeader("connection", "close"));
  const { session } = await upstreams.prepare(endpoint, "ana");
  await upstream.close();

  expect(await session.callOnce({ name: "echo", arguments: {}, definition: {} })).toMatchObject({
    kind: "unsent",
    problem: { code: "upstream_unreachable" },
  });
});

test("when a third of many calls at once are reset, each arrives once and gets its own answer", async () => {
  const { upstream, call } = await pair();
  answer(upstream, "tools/call", (res, { id, params }) => {
    const { n } = params.arguments;
    return n % 3 === 0 ? res.socket.resetAndDestroy() : sendJson(res, { id, result: { n } });
  });
  const numbers = Array.from({ length: 150 }, (_, n) => n);
  const queue = numbers.values();
  const exchanges = [];

  const work = async () => {
    for (const n of queue) exchanges[n] = await call({ arguments: { n } });
  };
  await Promise.all(Array.from({ length: 16 }, work));

  expect(exchanges).toEqual(
    numbers.map((n) => (n % 3 === 0 ? lost("cut") : { kind: "result", result: { n } })),
  );
  expect(upstream.calls.map((one) => one.arguments.n).sort((a, b) => a - b)).toEqual(numbers);
});
