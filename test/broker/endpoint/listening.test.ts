import { once } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createGate } from "../../support/gate.ts";
import { META_2026, readAll, startEndpoint } from "./world.ts";

const subscription = (notifications) => ({
  jsonrpc: "2.0",
  id: "s",
  method: "subscriptions/listen",
  params: { notifications, _meta: META_2026 },
});
const LISTEN_HEADERS = { "mcp-protocol-version": "2026-07-28", "mcp-method": "subscriptions/listen" };

describe.each(["2025", "2026"])("a %s stream", (era) => {
  function listen(world, token = "ana") {
    const headers = { authorization: `Bearer ${token}` };
    if (era === "2025") return world.open(undefined, { method: "GET", headers });
    return world.open(subscription({ toolsListChanged: true }), {
      headers: { ...headers, ...LISTEN_HEADERS },
    });
  }

  test("relays changes, and ends when its key stops holding", async () => {
    const world = await startEndpoint();
    const stream = await listen(world).response;
    const [{ notify }] = world.watchers;

    for (const event of ["list-changed", "unauthorized", "list-changed"]) notify(event);

    const { events } = await readAll(stream);
    expect(events.filter(({ method }) => method === "notifications/tools/list_changed")).toHaveLength(1);
    await expect.poll(() => world.watchers.size).toBe(0);
  });

  test("is kept alive with comments", async () => {
    const world = await startEndpoint();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const stream = await listen(world).response;
    await once(stream, "data");

    vi.advanceTimersByTime(15_000);

    expect(String(await once(stream, "data"))).toBe(": keep-alive\n\n");
    stream.destroy();
    await expect.poll(() => vi.getTimerCount()).toBe(0);
  });

  test("ends on closeStreams, after which none opens and the server can close", async () => {
    const world = await startEndpoint();
    const stream = await listen(world).response;

    world.closeStreams();

    const { events } = await readAll(stream);
    expect(events.at(-1)?.result.resultType).toBe(era === "2026" ? "complete" : undefined);
    expect((await readAll(await listen(world).response)).status).toBe(503);
    await once(world.server.close(), "close");
  });

  test("is capped for each caller and overall, and frees its place", async () => {
    const world = await startEndpoint(
      {},
      { TOOLGRANT_CALLS_PER_CALLER: "2", TOOLGRANT_CALLS_PER_BROKER: "3" },
    );
    const statusOf = async (token) => (await listen(world, token).response).statusCode;
    const first = await listen(world).response;

    expect([await statusOf("ana"), await statusOf("ana")]).toEqual([200, 429]);
    expect([await statusOf("bob"), await statusOf("bob")]).toEqual([200, 503]);
    first.destroy();
    await expect.poll(() => world.watchers.size).toBe(2);
    expect(await statusOf("ana")).toBe(200);
  });

  test("holds nothing for a client that left while its key was checked", async () => {
    const gate = createGate();
    const world = await startEndpoint(
      { confirm: () => gate.hold(true) },
      { TOOLGRANT_CALLS_PER_CALLER: "1" },
    );
    const connected = once(world.server, "connection");
    const { sent } = listen(world);
    const [[socket]] = await Promise.all([connected, gate.reached]);

    sent.destroy();
    await once(socket, "close");
    gate.open();

    expect((await listen(world).response).statusCode).toBe(200);
    expect(world.watchers.size).toBe(1);
  });

  test("is cut when its client has stopped reading", async () => {
    const world = await startEndpoint();
    (await listen(world).response).on("error", () => {});
    const [{ notify }] = world.watchers;

    for (let times = 0; times < 10_000; times++) notify("list-changed");

    await expect.poll(() => world.watchers.size).toBe(0);
  });
});

test("a subscription to what is not offered is acknowledged as empty, and ends", async () => {
  const world = await startEndpoint();

  const { events } = await world.send(subscription({ promptsListChanged: true }), {
    headers: LISTEN_HEADERS,
  });

  expect(events[0].params.notifications).toEqual({});
  expect(events[1]).toMatchObject({ id: "s", result: { resultType: "complete" } });
  expect(world.watchers.size).toBe(0);
});

test("a GET that cannot take events, or speaks 2026, opens nothing", async () => {
  const world = await startEndpoint();
  const statusOf = async (headers) => (await world.send(undefined, { method: "GET", headers })).status;

  expect(await statusOf({ accept: "application/json" })).toBe(406);
  expect(await statusOf({ "mcp-protocol-version": "2026-07-28" })).toBe(405);
});
