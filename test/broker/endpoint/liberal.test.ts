// Requests that differ from what the official clients send, and mean the same.
import { expect, test } from "vitest";
import { call2025, HEADERS_2026, META_2026, startEndpoint } from "./world.ts";

const request = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });

test("null is absent in the protocol's own fields, and a value in a tool's arguments", async () => {
  const world = await startEndpoint();
  const clientInfo = {
    name: "go-agent",
    version: "1",
    title: null,
    icons: [{ src: "https://a.example/a.png", sizes: null }],
  };
  const capabilities = { roots: { listChanged: null }, sampling: null };

  for (const [body, options] of [
    [request("initialize", { protocolVersion: "2025-06-18", capabilities, clientInfo, _meta: null })],
    [request("initialize", { protocolVersion: "2025-06-18", capabilities: null, clientInfo })],
    [request("ping", null)],
    [request("tools/list", null)],
    [request("tools/list", { cursor: null })],
    [call2025({ arguments: null, _meta: null })],
    [call2025({ arguments: null, _meta: { ...META_2026, progressToken: null } }), { headers: HEADERS_2026 }],
    [
      call2025({ name: "external_mcp", arguments: { connector: "a", tool: "b", arguments: null } }),
      { path: "?mode=compact" },
    ],
    [call2025({ arguments: { assignee: null, labels: { add: null } } })],
  ]) {
    expect((await world.send(body, options)).json, JSON.stringify(body)).toHaveProperty("result");
  }
  const initialized = { ...request("notifications/initialized", null), id: null };

  expect((await world.send(initialized)).status).toBe(202);
  expect(world.calls.map((call) => call.arguments)).toEqual([
    {},
    {},
    {},
    { assignee: null, labels: { add: null } },
  ]);
});

test("a 2024 client gets only kinds of content that its version has", async () => {
  const link = { type: "resource_link", uri: "file:///a", name: "a" };
  const run = () => ({ content: [link, { type: "audio", data: "AAAA", mimeType: "audio/wav" }] });
  const world = await startEndpoint({ run });

  const { json } = await world.send(call2025(), { headers: { "mcp-protocol-version": "2024-11-05" } });

  expect(json.result.content).toEqual([
    { type: "text", text: JSON.stringify(link) },
    { type: "resource", resource: { uri: "toolgrant:audio", mimeType: "audio/wav", blob: "AAAA" } },
  ]);
});
