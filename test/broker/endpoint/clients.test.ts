import { describe, expect, test } from "vitest";
import { checkResult } from "../../../src/broker/result/check.ts";
import { refusalReply, resultReply } from "../../../src/broker/result/reply.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { CLIENTS, refusalCode } from "../../support/clients.ts";
import { createGate } from "../../support/gate.ts";
import { expecting } from "../result/expecting.ts";
import { startEndpoint, storeDown, text, tool } from "./world.ts";

const COUNT = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };

describe.each(CLIENTS)("SDK $sdk in $era", (kind) => {
  /** What the client gets when an upstream returns `result`. */
  async function relayed(result, { outputSchema, accept } = {}) {
    const expected = expecting({ outputSchema, accept });
    const verdict = checkResult({ kind: "result", result }, expected);
    const world = await startEndpoint({
      listTools: async () => [listedTool("echo", expected.reviewed.definition, [])],
      run: () => resultReply(verdict.result, "inv-1"),
    });
    const agent = await world.connect(kind);
    await agent.list();
    return agent.call("echo");
  }

  test("a call reaches the broker with its caller, connector and arguments", async () => {
    const world = await startEndpoint();
    const everything = await world.connect(kind);
    const tracker = await world.connect({ ...kind, token: "bob", path: "/tracker" });

    expect(await everything.call("tracker__get", { key: "é😀" })).toMatchObject(text('{"key":"é😀"}'));
    await tracker.call("größe prüfen");

    expect(world.calls).toMatchObject([
      { identity: { subject: "ana" }, connector: undefined, name: "tracker__get", onProgress: undefined },
      { identity: { subject: "bob" }, connector: "tracker", name: "größe prüfen", arguments: {} },
    ]);
  });

  test("only tools are offered", async () => {
    const { client } = await (await startEndpoint()).connect(kind);

    expect(client.getServerCapabilities()).toEqual({ tools: { listChanged: true } });
    expect(client.getServerVersion().name).toBe("toolgrant");
  });

  test("each listing is the caller's own and current, and a revoked key lists nothing", async () => {
    let listings = 0;
    const world = await startEndpoint({
      listTools: async ({ subject }, connector) => [tool(`${subject}-${connector}-${++listings}`)],
    });
    const ana = await world.connect(kind);
    const bob = await world.connect({ ...kind, token: "bob", path: "/wiki" });

    expect(await ana.list()).toEqual([tool("ana-undefined-1")]);
    expect(await bob.list()).toEqual([tool("bob-wiki-2")]);
    expect(await ana.list()).toEqual([tool("ana-undefined-3")]);
    world.revoked.add("ana");
    await expect(ana.list()).rejects.toThrow(/revoked|401|Unauthorized/);
    expect(listings).toBe(3);
  });

  test("a refusal and an outage are results, even from a tool with an outputSchema", async () => {
    const world = await startEndpoint({
      listTools: async () => [tool("echo", { outputSchema: COUNT })],
      run: () => refusalReply({ code: "not_granted", message: "Ask for a Grant." }, "inv-1"),
    });
    const agent = await world.connect(kind);
    await agent.list();

    const refused = await agent.call("echo");
    world.broker.identify = storeDown;
    const outage = await agent.call("echo");

    expect(refused).toEqual({
      ...text("Ask for a Grant."),
      isError: true,
      _meta: {
        "toolgrant/error": { code: "not_granted" },
        "toolgrant/receipt": { invocationId: "inv-1", untrusted: true },
      },
    });
    expect(refusalCode(outage)).toBe("store_unavailable");
    expect(outage._meta).not.toHaveProperty("toolgrant/receipt");
    expect(world.calls).toHaveLength(1);
  });

  test("progress arrives before the result", async () => {
    const gate = createGate();
    const world = await startEndpoint({
      run({ onProgress }) {
        onProgress({ progress: 1, total: 2, message: "two\n\nlines" });
        return gate.hold(text("done"));
      },
    });
    const agent = await world.connect(kind);
    const seen = [];

    const result = agent.call("echo", {}, { onprogress: (progress) => seen.push(progress) });
    await expect.poll(() => seen).toEqual([{ progress: 1, total: 2, message: "two\n\nlines" }]);
    gate.open();

    expect(await result).toMatchObject(text("done"));
  });

  test("the broker learns that the client has cancelled", async () => {
    const gate = createGate();
    const world = await startEndpoint({ run: () => gate.hold(text("late")) });
    const agent = await world.connect(kind);
    const abort = new AbortController();

    const result = agent.call("echo", {}, { signal: abort.signal });
    await gate.reached;
    expect(world.calls[0].isCancelled()).toBe(false);
    abort.abort();

    await expect(result).rejects.toThrow();
    await expect.poll(() => world.calls[0].isCancelled()).toBe(true);
    gate.open();
  });

  test("a listening client hears that its listing has changed", async () => {
    const world = await startEndpoint();
    let changes = 0;
    const agent = await world.connect({ ...kind, path: "/wiki", onListChanged: () => changes++ });
    await expect.poll(() => [...world.watchers]).toMatchObject([{ connector: "wiki" }]);

    for (const { notify } of world.watchers) notify("list-changed");

    await expect.poll(() => changes).toBe(1);
    await agent.close();
    await expect.poll(() => world.watchers.size).toBe(0);
  });

  test("a result with only structuredContent arrives whole, with a copy as text", async () => {
    const result = await relayed({ structuredContent: { count: 2 } }, { outputSchema: COUNT });

    expect(result).toMatchObject({ ...text('{"count":2}'), structuredContent: { count: 2 } });
  });

  test("structuredContent that is no object is wrapped for 2025 only", async () => {
    const result = await relayed({ structuredContent: [1, 2] }, { outputSchema: { type: "array" } });

    expect(result.structuredContent).toEqual(kind.era === "2026" ? [1, 2] : { result: [1, 2] });
    expect(result).toMatchObject(text("[1,2]"));
  });

  test("both an object and an array pass an outputSchema that allows either", async () => {
    const outputSchema = { anyOf: [COUNT, { type: "array" }] };

    const object = await relayed({ structuredContent: { count: 1 } }, { outputSchema });
    const array = await relayed({ structuredContent: [1] }, { outputSchema });

    expect(object.structuredContent).toEqual({ count: 1 });
    expect(array).toMatchObject(text("[1]"));
  });

  test("an error from a tool with an outputSchema loses nothing", async () => {
    const failure = { ...text("No such issue."), isError: true };
    const detailed = { ...failure, structuredContent: { reason: "gone" } };

    expect(await relayed(failure, { outputSchema: COUNT })).toMatchObject(failure);
    expect(await relayed(detailed, { outputSchema: COUNT })).toMatchObject(
      kind.era === "2026"
        ? detailed
        : { isError: true, content: [...failure.content, ...text('{"reason":"gone"}').content] },
    );
  });

  test("every type of block arrives, though the server wrote nulls and a date with no zone", async () => {
    const content = [
      { type: "text", text: "hello", annotations: { priority: 1 } },
      { type: "image", data: "aGk=", mimeType: "image/png" },
      { type: "audio", data: "aGk=", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "file:///a", text: "a" } },
      { type: "resource", resource: { uri: "file:///b", blob: "aGk=" } },
      { type: "resource_link", uri: "file:///c", name: "c" },
    ];
    const sloppy = { annotations: { lastModified: "2026-01-01T00:00:00" }, _meta: null, title: null };
    const accept = ["text", "image", "audio", "blob", "resource_link"];
    const sent = { content: content.map((block) => ({ ...sloppy, ...block })), _meta: { progressToken: {} } };

    expect((await relayed(sent, { accept })).content).toEqual(content);
  });
});
