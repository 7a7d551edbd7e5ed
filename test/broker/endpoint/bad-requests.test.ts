import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call2025, HEADERS_2026, META_2026, readAll, startEndpoint } from "./world.ts";

const CALL = call2025();
const CALL_2026 = call2025({ _meta: META_2026 });
const claiming = (version) =>
  call2025({ _meta: { ...META_2026, "io.modelcontextprotocol/protocolVersion": version } });
const modern = (headers) => ({ ...HEADERS_2026, ...headers });
const notUtf8 = Buffer.from(JSON.stringify(call2025({ arguments: { key: "é" } })), "latin1");
const MiB = 1024 * 1024;

test.each([
  ["a batch", [CALL], {}, 400, -32600],
  ["text/plain", CALL, { "content-type": "text/plain" }, 415, -32000],
  ["text/plain that mentions JSON", CALL, { "content-type": "text/plain; a=application/json" }, 415, -32000],
  ["no content type", CALL, { "content-type": undefined }, 415, -32000],
  ["a compressed body", gzipSync(JSON.stringify(CALL)), { "content-encoding": "gzip" }, 415, -32000],
  ["an empty body", "", {}, 400, -32700],
  ["broken JSON", '{"jsonrpc":', {}, 400, -32700],
  ["invalid UTF-8", notUtf8, {}, 400, -32700],
  ["a bare null", "null", {}, 400, -32600],
  ["another JSON-RPC version", { ...CALL, jsonrpc: "1.0" }, {}, 400, -32600],
  ["no id", { ...CALL, id: undefined }, {}, 400, -32600],
  ["no id in 2026", { ...CALL_2026, id: undefined }, HEADERS_2026, 400, -32600],
  ["a null id", { ...CALL, id: null }, {}, 400, -32600],
  ["an id that would lose precision", { ...CALL, id: 2 ** 60 }, {}, 400, -32600],
  ["a huge id", { ...CALL, id: "x".repeat(2000) }, {}, 400, -32600],
  ["params as a list", { ...CALL, params: ["echo"] }, {}, 400, -32602],
  ["no name", call2025({ name: undefined }), {}, 400, -32602],
  ["a name that is a list", call2025({ name: ["echo"] }), {}, 400, -32602],
  ["arguments as text", call2025({ arguments: "{}" }), {}, 400, -32602],
  ["arguments as a list", call2025({ arguments: [] }), {}, 400, -32602],
  ["_meta as text", call2025({ _meta: "x" }), {}, 400, -32602],
  ["a progress token that is an object", call2025({ _meta: { progressToken: {} } }), {}, 400, -32602],
  ["another Mcp-Name", CALL_2026, modern({ "mcp-name": "other" }), 400, -32020],
  ["another Mcp-Name in base64", CALL_2026, modern({ "mcp-name": "=?base64?b3RoZXI=?=" }), 400, -32020],
  ["another Mcp-Name in 2025", CALL, { "mcp-name": "other" }, 400, -32020],
  ["two Mcp-Names", CALL_2026, modern({ "mcp-name": ["echo", "other"] }), 400, -32020],
  ["no Mcp-Name in 2026", CALL_2026, modern({ "mcp-name": undefined }), 400, -32020],
  ["another Mcp-Method", CALL_2026, modern({ "mcp-method": "tools/list" }), 400, -32020],
  ["another Mcp-Method in 2025", CALL, { "mcp-method": "ping" }, 400, -32020],
  ["no Mcp-Method in 2026", CALL_2026, modern({ "mcp-method": undefined }), 400, -32020],
  ["a 2026 body under a 2025 header", CALL_2026, { "mcp-protocol-version": "2025-11-25" }, 400, -32020],
  ["a 2026 header over a 2025 body", CALL, HEADERS_2026, 400, -32602],
  ["a past version", CALL, { "mcp-protocol-version": "2023-01-01" }, 400, -32022],
  ["a future version", claiming("2027-01-01"), modern({ "mcp-protocol-version": "2027-01-01" }), 400, -32022],
  ["a foreign Origin", CALL, { origin: "https://evil.example" }, 403, -32000],
])("nothing is dispatched for %s", async (_name, body, headers, status, code) => {
  const world = await startEndpoint();

  const reply = await world.send(body, { headers });

  expect([reply.status, reply.json.error.code]).toEqual([status, code]);
  expect(world.calls).toEqual([]);
  expect(world.refused).toHaveLength(code === -32020 ? 1 : 0);
  expect(world.errors).toEqual([]);
});

test("the calls that those cases spoil are themselves dispatched", async () => {
  const world = await startEndpoint();

  await world.send(CALL);
  await world.send(CALL_2026, { headers: HEADERS_2026 });
  await world.send(`\uFEFF${JSON.stringify(CALL)}`, {
    path: "/",
    headers: { "content-type": "Application/JSON; charset=utf-8" },
  });

  expect(world.calls).toHaveLength(3);
});

test("a method that only resembles tools/call, or is not offered, is not found", async () => {
  const world = await startEndpoint();

  for (const method of ["Tools/Call", "tools/call ", "resources/list", "prompts/list", "constructor"]) {
    expect((await world.send({ ...CALL, method })).json.error.code).toBe(-32601);
  }
  expect(world.calls).toEqual([]);
});

test("an unknown mode is refused by name", async () => {
  const world = await startEndpoint();

  for (const path of ["?mode=Compact", "?mode=compact&mode=x", "?mode=", "/wiki?a=1&mode=x"]) {
    const reply = await world.send(CALL, { path });
    expect([reply.status, reply.json.error.message]).toEqual([400, expect.stringContaining("?mode=")]);
  }
  expect(world.calls).toEqual([]);
});

test("a path that no Connector could be named is not found", async () => {
  const world = await startEndpoint();

  for (const path of ["/%00", "/a/b", `/${"a".repeat(64)}`]) {
    expect((await world.send(CALL, { path })).status).toBe(404);
  }
});

test("a body of exactly 4 MiB is read", async () => {
  const world = await startEndpoint();

  expect((await world.send(JSON.stringify(CALL).padEnd(4 * MiB))).status).toBe(200);
});

test("a longer body is refused without waiting for its end, declared or not", async () => {
  const world = await startEndpoint();
  const declared = world.begin({ headers: { "content-length": 4 * MiB + 1 } });
  const chunked = world.begin();

  declared.sent.flushHeaders();
  chunked.sent.write(JSON.stringify(CALL).padEnd(4 * MiB + 1));

  for (const { response } of [declared, chunked]) {
    const reply = await readAll(await response);
    expect([reply.status, reply.json.error.message]).toEqual([413, expect.stringContaining("4 MiB")]);
  }
  expect(world.calls).toEqual([]);
});

test("methods other than GET and POST are not allowed", async () => {
  const world = await startEndpoint();

  for (const method of ["DELETE", "PUT", "HEAD"]) {
    const { status, headers } = await world.send(undefined, { method });
    expect([status, headers.allow]).toEqual([405, "GET, POST"]);
  }
});
