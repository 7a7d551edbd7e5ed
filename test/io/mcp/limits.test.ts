import { once } from "node:events";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { createGate } from "../../support/gate.ts";
import { text } from "../../support/upstream.ts";
import { answer, event, eventually, JSON_TYPE, pair, rpc, SSE_TYPE, sent } from "./world.ts";

const ENCODERS = { identity: (body) => body, gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };

/** Writes every 20 ms until the response closes. */
function keepWriting(res, next) {
  res.writeHead(200, SSE_TYPE);
  const timer = setInterval(() => res.write(next()), 20);
  res.on("close", () => clearInterval(timer));
}
const progressOn = (progressToken) =>
  event({ method: "notifications/progress", params: { progressToken, progress: 1 } });

describe.each([
  ["JSON", JSON_TYPE, rpc],
  ["SSE", SSE_TYPE, event],
])("streamBytes on %s", (_, type, write) => {
  test.each(Object.keys(ENCODERS))("is exact for decoded bytes of %s", async (encoding) => {
    const { upstream, call } = await pair({}, { limits: { streamBytes: 200_000 } });
    answer(upstream, "tools/call", (res, { id, params }) => {
      const padding = params.arguments.bytes - write({ id, result: text("") }).length;
      res.writeHead(200, { ...type, "content-encoding": encoding });
      res.end(ENCODERS[encoding](write({ id, result: text("x".repeat(padding)) })));
    });

    expect((await call({ arguments: { bytes: 200_000 } })).kind).toBe("result");
    expect(await call({ arguments: { bytes: 200_001 } })).toEqual({ kind: "lost", cause: "streamBytes" });
  });

  test.each(["identity", "gzip"])("hangs up on an endless body of %s", async (encoding) => {
    const { upstream, call } = await pair();
    const block = Buffer.alloc(65_536, "x");
    const endless = new Readable({ read: () => endless.push(block) });
    let ended;
    answer(upstream, "tools/call", (res) => {
      res.writeHead(200, { ...type, "content-encoding": encoding });
      ended = pipeline(endless, ...(encoding === "gzip" ? [createGzip()] : []), res).catch(() => "hung up");
    });

    expect(await call()).toEqual({ kind: "lost", cause: "streamBytes" });
    expect(await ended).toBe("hung up");
  });
});

test("a large compressed result that needs many reads arrives whole", async () => {
  const { upstream, call } = await pair();
  const noise = Array.from({ length: 100_000 }, (_, n) => ((n * 2654435761) >>> 0).toString(36)).join("é");
  answer(upstream, "tools/call", (res, { id }) => {
    res.writeHead(200, { ...SSE_TYPE, "content-encoding": "gzip" });
    res.end(gzipSync(event({ id, result: text(noise) })));
  });
  expect(await call()).toEqual({ kind: "result", result: text(noise) });
});

test("comments, logs and another call's progress do not reset silenceTime", async () => {
  const { upstream, upstreams, endpoint, call } = await pair();
  await call();
  const chatter = `: alive\n\n${event({ method: "notifications/message" })}${progressOn("other")}`;
  answer(upstream, "tools/call", (res) => keepWriting(res, () => chatter));
  const impatient = { ...endpoint, limits: { ...endpoint.limits, silenceTime: 200 } };
  expect(await upstreams.call(impatient)).toEqual({ kind: "lost", cause: "silenceTime" });
});

test("progress resets silenceTime, but not callTime", async () => {
  const { upstream, call } = await pair({}, { limits: { silenceTime: "1s", callTime: "2s" } });
  answer(upstream, "tools/call", (res, { params }) =>
    keepWriting(res, () => progressOn(params._meta.progressToken)),
  );
  expect(await call()).toEqual({ kind: "lost", cause: "callTime" });
});

test.each([
  ["2026", {}],
  ["stateful", { sdk: 1, stateful: true }],
])("a %s server is told to stop a call that timed out", async (_, options) => {
  const stopped = createGate();
  const run = (_args, { signal }) => once(signal, "abort").then(() => stopped.hold());
  const { upstreams, endpoint, call } = await pair({ ...options, tools: { echo: {}, hang: { run } } });
  await call();
  const impatient = { ...endpoint, limits: { ...endpoint.limits, silenceTime: 500 } };

  expect(await upstreams.call(impatient, { name: "hang" })).toEqual({ kind: "lost", cause: "silenceTime" });
  await stopped.reached;
});

test("a handshake that hangs names the limit, and sends no call", async () => {
  const { upstream, call } = await pair({}, { limits: { silenceTime: "100ms" } });
  upstream.intercept(() => true);
  expect((await call()).problem.message).toContain("within 100ms, the limit `silenceTime`");
  expect(sent(upstream, "tools/call")).toHaveLength(0);
});

test("a stream that stays open after its result is hung up", async () => {
  const { upstream, call } = await pair();
  let closed;
  answer(upstream, "tools/call", (res, { id }) => {
    closed = once(res, "close");
    res.writeHead(200, SSE_TYPE).write(event({ id, result: {} }));
  });
  expect((await call()).kind).toBe("result");
  await closed;
});

test.each([
  ["roots/list", 11, "result"],
  ["roots/list", 12, "lost"],
  ["ping", 40, "result"],
])("a server that asks for %s %i times gets the call a %s", async (method, times, kind) => {
  const { upstream, call } = await pair({ sdk: 1, stateful: true });
  answer(upstream, "tools/call", (res, { id }) => {
    const asks = Array.from({ length: times }, (_, n) => event({ id: `s${n}`, method }));
    res.writeHead(200, SSE_TYPE).end(asks.join("") + event({ id, result: {} }));
  });

  expect(await call()).toEqual(kind === "lost" ? { kind, cause: "requestsPerCall" } : { kind, result: {} });
  await eventually(() => sent(upstream, "POST").length).toBe(kind === "lost" ? 11 : times);
});
