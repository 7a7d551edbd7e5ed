import { expect, test } from "vitest";
import { runInSlices } from "../../../src/concurrency/time-slices.ts";
import { createGate } from "../../support/gate.ts";
import { eventually } from "../../support/world.ts";
import { call2025, startEndpoint, tool } from "./world.ts";

const request = (method, id = 1) => ({ jsonrpc: "2.0", id, method, params: {} });
const AS_BOB = { headers: { authorization: "Bearer bob" } };
const FLOOD = 100;

test.each(["tools/list", "ping"])(
  "a flood of %s holds up neither the call nor the listing of another caller",
  async (method) => {
    const gate = createGate();
    let waiting = 0;
    const world = await startEndpoint({
      confirm: ({ subject }) => subject === "bob" || (++waiting && gate.hold(true)),
    });
    let answered = 0;
    world.server.on("request", ({ headers }, response) => {
      if (headers.authorization === "Bearer ana") response.on("finish", () => answered++);
    });
    const flood = Array.from({ length: FLOOD }, () => world.send(request(method)));
    await eventually(() => waiting).toBe(FLOOD);

    gate.open();
    const ofBob = await Promise.all([
      world.send(call2025(), AS_BOB),
      world.send(request("tools/list"), AS_BOB),
    ]);

    expect(answered).toBeLessThan(FLOOD / 2);
    expect([...ofBob, ...(await Promise.all(flood))].every(({ json }) => json.result)).toBe(true);
  },
);

test("a caller with too many requests waiting gets 429 until they are answered, and nobody else does", async () => {
  const world = await startEndpoint();
  let isBusy = true;
  function* busy() {
    while (isBusy) yield;
  }
  const backlog = Array.from({ length: 512 }, () => runInSlices("ana", busy()));
  const statusOf = async (options) => (await world.send(request("tools/list"), options)).status;

  const during = await Promise.all([statusOf(), statusOf(AS_BOB)]).finally(() => {
    isBusy = false;
  });
  await Promise.all(backlog);

  expect([...during, await statusOf()]).toEqual([429, 200, 200]);
});

test("a tool is serialised once, whoever lists it and with whatever other tools", async () => {
  let times = 0;
  const shared = tool("shared", { description: { toJSON: () => `Time ${++times}: é` } });
  const world = await startEndpoint({ listTools: async ({ subject }) => [shared, tool(subject)] });

  const answers = [await world.send(request("tools/list")), await world.send(request("tools/list"), AS_BOB)];

  expect(answers.map(({ json }) => json.result.tools)).toEqual(
    ["ana", "bob"].map((subject) => [tool("shared", { description: "Time 1: é" }), tool(subject)]),
  );
});

test.each([0, 1, 500])("a listing of %i tools is whole, whatever the request's id is", async (amount) => {
  const tools = Array.from({ length: amount }, (_, n) => tool(`tool_${n}`));
  const world = await startEndpoint({ listTools: async () => tools });
  const id = '"tools":[]';

  const { json, headers } = await world.send(request("tools/list", id));

  expect(json).toEqual({ jsonrpc: "2.0", id, result: { tools } });
  expect(headers["cache-control"]).toBe("no-store");
});
