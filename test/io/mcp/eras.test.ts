import { expect, test } from "vitest";
import { answer, eventually, JSON_TYPE, pair, rpc, sendJson, sent, serve } from "./world.ts";

const MODERN = { sdk: 2, legacy: "reject" };
const STATELESS = { sdk: 1 };
const STATEFUL = { sdk: 1, stateful: true };

/** Another server on the same port. The old one keeps no connection, so no request meets a closing socket. */
async function replaceable(options) {
  const world = await pair(options);
  world.upstream.intercept((_message, _req, res) => {
    const { writeHead } = res;
    res.writeHead = (status, headers) => writeHead.call(res, status, { ...headers, connection: "close" });
  });
  const replace = async (next) => {
    await world.upstream.close();
    return serve({ ...next, port: Number(new URL(world.upstream.url).port) });
  };
  return { ...world, replace };
}

test("a 2025 server is probed for 2026 only once", async () => {
  const { upstream, discover, call } = await pair(STATEFUL);
  await discover();
  await discover();
  await call();
  expect(sent(upstream, "server/discover")).toHaveLength(1);
  expect(sent(upstream, "initialize")).toHaveLength(3);
});

const CHANGES = [
  ["2026 to stateless 2025", MODERN, STATELESS],
  ["2026 to stateful 2025", MODERN, STATEFUL],
  ["stateless 2025 to 2026", STATELESS, MODERN],
  ["stateful 2025 to 2026", STATEFUL, MODERN],
  ["stateless to stateful 2025", STATELESS, STATEFUL],
];

test.each(CHANGES)("a server that goes from %s costs at most one refused call", async (_, before, after) => {
  const { call, replace } = await replaceable(before);
  expect((await call()).kind).toBe("result");
  const upstream = await replace(after);

  const first = await call();
  expect(["http-error", "rpc-error", "result"]).toContain(first.kind);
  expect((await call()).kind).toBe("result");
  expect(upstream.calls).toHaveLength(first.kind === "result" ? 2 : 1);
});

test.each(CHANGES)("a server that goes from %s is discovered at once", async (_, before, after) => {
  const { discover, replace } = await replaceable(before);
  const { catalog } = await discover();
  await replace(after);
  expect(await discover()).toEqual({ kind: "catalog", catalog });
});

test.each([
  ...[202, 302, 401, 403, 404, 429, 500, 503].map((status) => [
    `HTTP ${status}`,
    (res) => res.writeHead(status).end(),
  ]),
  ["a reset", (res) => res.socket.resetAndDestroy()],
  ["an endless body", (res) => res.writeHead(200, JSON_TYPE).end(" ".repeat(2 ** 21))],
  ["silence", () => {}],
  ["an empty result", (res, { id }) => sendJson(res, { id, result: {} })],
])("a 2025 server that answers the probe with %s is still reached", async (_, write) => {
  const { upstream, call } = await pair(STATELESS, { limits: { silenceTime: "3s" } });
  answer(upstream, "server/discover", write);
  expect((await call()).kind).toBe("result");
});

test("a 2026 server that is too slow for the probe is asked again, and one that is down says so", async () => {
  const { upstream, discover } = await pair(MODERN, { limits: { discoveryTime: "3s" } });
  upstream.intercept(({ method }) => method === "server/discover" && sent(upstream, method).length === 1);
  expect((await discover()).kind).toBe("catalog");

  answer(upstream, "server/discover", (res) => res.writeHead(503).end());
  expect((await discover()).problem.message).toBe("The server answered HTTP 503.");
});

test.each([
  ["Streamable HTTP", STATEFUL],
  ["SSE", { sse: true }],
])("a server on %s that turns every id and progress token into text works", async (_, options) => {
  const run = async (_args, { progress }) => {
    await progress(1);
    return { content: [] };
  };
  const { upstream, discover, call } = await pair({ ...options, tools: { echo: { run } } });
  upstream.intercept((message) => {
    if (message.id !== undefined) message.id = String(message.id);
    if (message.params?._meta?.progressToken) message.params._meta.progressToken += "";
  });
  const progress = [];

  expect((await discover()).kind).toBe("catalog");
  expect((await call({ onProgress: (one) => progress.push(one) })).kind).toBe("result");
  expect(progress).toEqual([{ progress: 1 }]);
});

test.each(["2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18"])(
  "a server that chooses %s is spoken to in it",
  async (protocolVersion) => {
    const { upstream, call } = await pair(STATELESS);
    answer(upstream, "initialize", (res, { id }) => sendJson(res, { id, result: { protocolVersion } }));

    expect((await call()).kind).toBe("result");
    expect(upstream.calls[0].headers["mcp-protocol-version"]).toBe(protocolVersion);
    expect(sent(upstream, "initialize")[0].message.params.capabilities).toEqual({});
  },
);

test("a server with no version in common is refused, and its session ended", async () => {
  const { upstream, discover } = await pair(STATELESS);
  answer(upstream, "initialize", (res, { id }) => {
    res.writeHead(200, { ...JSON_TYPE, "mcp-session-id": "old" });
    res.end(rpc({ id, result: { protocolVersion: "2023-01-01" } }));
  });

  expect((await discover()).problem.hint).toContain("2026-07-28, 2025-11-25");
  await eventually(() => sent(upstream, "DELETE")).toMatchObject([{ session: "old" }]);
});

test("a 401 has the OAuth token renewed, unless only the probe gets it", async () => {
  const refused = [];
  const token = { login: "1", value: "token", secrets: "token", onRefused: (value) => refused.push(value) };
  const spec = { auth: { type: "oauth2" } };
  const unauthorized = (res) => res.writeHead(401).end();
  const [legacy, modern] = [await pair(STATELESS, spec, token), await pair(MODERN, spec, token)];

  answer(legacy.upstream, "server/discover", unauthorized);
  expect((await legacy.call()).kind).toBe("result");
  expect(refused).toEqual([]);

  answer(modern.upstream, "tools/call", unauthorized);
  await modern.call();
  expect(refused).toEqual(["token"]);

  modern.upstream.intercept((_message, _req, res) => unauthorized(res));
  await modern.discover();
  expect(refused).toEqual(["token", "token"]);
});

test.each([
  ["Streamable HTTP", STATEFUL],
  ["SSE", { sse: true }],
])("on %s a notification with a null id is not counted as a request", async (_, options) => {
  async function run(_args, { notify }) {
    for (let line = 0; line < 20; line++) await notify({ id: null, method: "notifications/step" });
    return { content: [] };
  }
  const { call } = await pair({ ...options, tools: { echo: { run } } });
  expect((await call()).kind).toBe("result");
});
