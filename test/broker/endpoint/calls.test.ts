import { expect, test } from "vitest";
import { createGate } from "../../support/gate.ts";
import { call2025, HEADERS_2026, META_2026, readAll, startEndpoint, text } from "./world.ts";

const ASKS_PROGRESS = call2025({ _meta: { progressToken: "p" } });
const TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
const OTHER_TRACE = TRACE.replace("4bf9", "aaaa");

test("only a 2026 result has a resultType, and each has content", async () => {
  const world = await startEndpoint({ run: () => ({}) });

  const old = await world.send(call2025({}, "a"));
  const modern = await world.send(call2025({ _meta: META_2026 }, 0), { headers: HEADERS_2026 });

  expect(old.json).toEqual({ jsonrpc: "2.0", id: "a", result: { content: [] } });
  expect(modern.json).toEqual({ jsonrpc: "2.0", id: 0, result: { content: [], resultType: "complete" } });
});

test("a client from before resource links gets them as text", async () => {
  const link = { type: "resource_link", uri: "file:///a", name: "a" };
  const world = await startEndpoint({ run: () => ({ content: [link] }) });
  const resultIn = async (version) =>
    (await world.send(call2025(), { headers: { "mcp-protocol-version": version } })).json.result;

  expect(await resultIn("2025-03-26")).toEqual(text(JSON.stringify(link)));
  expect(await resultIn("2025-06-18")).toEqual({ content: [link] });
});

test("an argument named __proto__ reaches the broker as an ordinary key", async () => {
  const world = await startEndpoint();

  await world.send(call2025({ arguments: JSON.parse('{"__proto__":{"a":1}}') }));

  expect(Object.keys(world.calls[0].arguments)).toEqual(["__proto__"]);
});

test("the reply is a stream only if progress was asked for, can be read and comes", async () => {
  const world = await startEndpoint();
  const silent = await world.send(ASKS_PROGRESS);
  world.broker.run = ({ onProgress }) => {
    onProgress?.({ progress: 1 });
    return text("done");
  };

  const unasked = await world.send(call2025());
  const jsonOnly = await world.send(ASKS_PROGRESS, { headers: { accept: "application/json" } });
  const streamed = await world.send(ASKS_PROGRESS);

  for (const { headers } of [silent, unasked, jsonOnly])
    expect(headers["content-type"]).toBe("application/json");
  expect(streamed.events).toEqual([
    { jsonrpc: "2.0", method: "notifications/progress", params: { progressToken: "p", progress: 1 } },
    { jsonrpc: "2.0", id: 1, result: text("done") },
  ]);
});

test("progress after the reply is dropped, and the connection stays usable", async () => {
  const world = await startEndpoint();
  await world.send(ASKS_PROGRESS);

  world.calls[0].onProgress({ progress: 1 });

  expect((await world.send(call2025())).json.result).toEqual(text("{}"));
});

test("a client that falls behind loses progress, and not the result", async () => {
  const world = await startEndpoint({
    run({ onProgress }) {
      for (let progress = 0; progress < 20_000; progress++)
        onProgress({ progress, message: "x".repeat(1000) });
      return text("done");
    },
  });

  const { events } = await world.send(ASKS_PROGRESS);

  expect(events.length).toBeLessThan(100);
  expect(events.at(-1).result).toEqual(text("done"));
});

test.each([
  ["a header", TRACE, undefined, TRACE],
  ["_meta, ahead of a header", OTHER_TRACE, TRACE, TRACE],
  ["a header, if _meta has a line break", TRACE, `${OTHER_TRACE}\n`, TRACE],
  ["nowhere, if its trace id is zero", `00-${"0".repeat(32)}-00f067aa0ba902b7-01`, undefined, undefined],
  ["nowhere, if it is no text", undefined, [TRACE], undefined],
])("the traceparent comes from %s", async (_name, header, meta, expected) => {
  const world = await startEndpoint();

  await world.send(call2025({ _meta: { traceparent: meta } }), { headers: { traceparent: header } });

  expect(world.calls[0].trace?.traceparent).toBe(expected);
});

test("a cancellation reaches only that id of that key, while it is in flight", async () => {
  const gate = createGate();
  const world = await startEndpoint({ run: () => gate.hold(text("done")) });
  const cancel = (requestId, token) =>
    world.send(
      { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } },
      { headers: { authorization: `Bearer ${token}` } },
    );
  const { response } = world.open(call2025({}, 5));
  await gate.reached;

  await cancel(5, "bob");
  await cancel("5", "ana");
  expect(world.calls[0].isCancelled()).toBe(false);
  expect((await cancel(5, "ana")).status).toBe(202);
  expect(world.calls[0].isCancelled()).toBe(true);

  gate.open();
  await readAll(await response);
  await world.send(call2025({}, 5));
  expect(world.calls[1].isCancelled()).toBe(false);
});

test("a call is cancelled once its connection has gone", async () => {
  const gate = createGate();
  const world = await startEndpoint({ run: () => gate.hold(text("late")) });
  const { sent } = world.open(call2025());
  await gate.reached;

  sent.destroy();

  await expect.poll(() => world.calls[0].isCancelled()).toBe(true);
  gate.open();
});
