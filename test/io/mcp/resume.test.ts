import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { expect, test } from "vitest";
import { text } from "../../support/upstream.ts";
import { event, eventually, pair, SSE_TYPE, sent } from "./world.ts";

const resumptions = (upstream) => sent(upstream, "GET").filter(({ headers }) => headers["last-event-id"]);

/** The call's stream ends after one event id, and `onResume(res, id)` answers each GET for the rest. */
async function interrupted(onResume, { options = { sdk: 1 }, spec, first = "" } = {}) {
  const { upstream, call } = await pair(options, spec);
  let id;
  upstream.intercept((message, req, res) => {
    if (req.headers["last-event-id"]) return onResume(res, id) || true;
    if (message.method !== "tools/call") return false;
    id = message.id;
    return res.writeHead(200, SSE_TYPE).end(`${first}id: e1\nretry: 1\ndata: \n\n`);
  });
  const exchange = await call();
  expect(sent(upstream, "tools/call")).toHaveLength(1);
  return { exchange, resumed: resumptions(upstream).map(({ headers }) => headers["last-event-id"]) };
}

test("a real server that closes the stream in mid-call is asked for the rest, not again", async () => {
  const run = async (_args, { context }) => {
    context.closeSSEStream();
    await eventually(() => resumptions(upstream)).toHaveLength(1);
    return text("Done.");
  };
  const eventStore = new InMemoryEventStore();
  const { upstream, call } = await pair({ sdk: 1, stateful: true, eventStore, tools: { echo: { run } } });

  expect(await call()).toEqual({ kind: "result", result: text("Done.") });
  expect(upstream.calls).toHaveLength(1);
});

test("each resumption continues from the latest event", async () => {
  let round = 0;
  const { exchange, resumed } = await interrupted((res, id) => {
    res.writeHead(200, SSE_TYPE);
    if (++round === 1) res.write("id: e2\ndata: \n\n", () => res.destroy());
    else res.end(event({ id, result: {} }));
  });
  expect(exchange).toEqual({ kind: "result", result: {} });
  expect(resumed).toEqual(["e1", "e2"]);
});

test("a server that is polled may take any number of requests, within the call's time", async () => {
  let polls = 0;
  const finishing = await interrupted((res, id) =>
    res.writeHead(200, SSE_TYPE).end(++polls < 20 ? "" : event({ id, result: {} })),
  );
  expect([finishing.exchange, finishing.resumed.length]).toEqual([{ kind: "result", result: {} }, 20]);

  const spec = { limits: { callTime: "1s" } };
  const endless = await interrupted((res) => res.writeHead(200, SSE_TYPE).end("retry: 0\n\n"), { spec });
  expect(endless.exchange).toEqual({ kind: "lost", cause: "callTime" });
  expect(endless.resumed.length).toBeLessThanOrEqual(41);
});

test("a resumption that fails is tried twelve times", async () => {
  const { exchange, resumed } = await interrupted((res) => res.writeHead(503).end());
  expect(exchange).toEqual({ kind: "lost", cause: "requestsPerCall" });
  expect(resumed).toHaveLength(12);
});

test.each([400, 401, 404])(
  "HTTP %i to a resumption does not pass for proof that nothing ran",
  async (status) => {
    const { exchange } = await interrupted((res) => res.writeHead(status).end());
    expect(exchange).toEqual({ kind: "lost", cause: "cut" });
  },
);

test("a resumption that cannot be sent does not make the call unsent", async () => {
  const { upstream, call } = await pair({ sdk: 1 });
  upstream.intercept(
    ({ method }, _req, res) =>
      method === "tools/call" && res.writeHead(200, SSE_TYPE).end("id: \u0001\ndata: \n\n"),
  );
  expect(await call()).toEqual({ kind: "lost", cause: "cut" });
});

test("streamBytes counts all the streams of one call", async () => {
  const padding = `: ${"x".repeat(600)}\n\n`;
  const { exchange } = await interrupted(
    (res, id) => res.writeHead(200, SSE_TYPE).end(padding + event({ id, result: {} })),
    { first: padding, spec: { limits: { streamBytes: 1000 } } },
  );
  expect(exchange).toEqual({ kind: "lost", cause: "streamBytes" });
});

test("a 2026 stream is not resumed", async () => {
  const outcome = await interrupted((res) => res.end(), { options: { sdk: 2 } });
  expect(outcome).toEqual({ exchange: { kind: "lost", cause: "cut" }, resumed: [] });
});
