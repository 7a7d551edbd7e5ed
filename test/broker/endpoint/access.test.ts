import { expect, test } from "vitest";
import { refusalCode } from "../../support/clients.ts";
import { call2025, readAll, startEndpoint, storeDown } from "./world.ts";

const request = (method, params) => ({ jsonrpc: "2.0", id: 7, method, params });
const INITIALIZE = request("initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "raw", version: "1" },
});
const OTHERS = [
  [INITIALIZE],
  [request("ping")],
  [request("tools/list")],
  [{ jsonrpc: "2.0", method: "notifications/initialized" }],
  [undefined, { method: "GET" }],
];

test.each([undefined, "Bearer", "Basic ana", "Bearer ana bob", "Bearer nobody"])(
  "the Authorization header %s gets 401 before any body is sent",
  async (authorization) => {
    const world = await startEndpoint();
    const { sent, response } = world.begin({ headers: { authorization, "content-length": 100 } });

    sent.flushHeaders();
    const { status, headers } = await readAll(await response);

    expect(status).toBe(401);
    expect(headers["www-authenticate"]).toMatch(/^Bearer realm=/);
  },
);

test("a revoked key that is still cached gets 401 for everything", async () => {
  const world = await startEndpoint();
  world.revoked.add("ana");

  for (const [body, options] of [[call2025()], ...OTHERS]) {
    const { status, headers } = await world.send(body, options);
    expect([status, headers["www-authenticate"]]).toEqual([401, expect.stringContaining("invalid_token")]);
  }
  expect(world.watchers.size).toBe(0);
});

test.each(["identify", "confirm"])("when %s has no database, all but a call gets 503", async (step) => {
  const world = await startEndpoint({ [step]: storeDown });

  for (const [body, options] of OTHERS) {
    const reply = await world.send(body, options);
    expect(reply.status).toBe(503);
    expect(reply.body).not.toContain("db.internal");
  }
});

test("an outage says that a call was not made only where that is certain", async () => {
  const before = await (await startEndpoint({ identify: storeDown })).send(call2025());
  const during = await (await startEndpoint({ run: storeDown })).send(call2025());

  expect([before, during].map(({ json }) => refusalCode(json.result))).toEqual([
    "store_unavailable",
    "store_unavailable",
  ]);
  expect(before.body).toContain("was not made");
  expect(during.body).toContain("Check whether it took effect");
});

test.each(["identify", "definitionOf"])(
  "when %s has no database, the call's refusal is logged",
  async (step) => {
    const world = await startEndpoint({ [step]: storeDown });

    const { json } = await world.send(call2025(), { headers: { "mcp-param-region": "eu" } });

    expect(refusalCode(json.result)).toBe("store_unavailable");
    expect(world.outages).toMatchObject([{ message: expect.stringContaining("db.internal") }]);
  },
);

test("an unexpected error is logged, and the client learns nothing of it", async () => {
  const bug = new Error("password=hunter2");
  const world = await startEndpoint({
    listTools: () => Promise.reject(bug),
    run({ onProgress }) {
      onProgress?.({ progress: 1 });
      throw bug;
    },
  });
  const internal = { jsonrpc: "2.0", id: 7, error: { code: -32603, message: "Internal error." } };

  expect((await world.send(request("tools/list"))).json).toEqual(internal);
  expect((await world.send(call2025({}, 7))).json).toEqual(internal);
  expect((await world.send(call2025({ _meta: { progressToken: 1 } }, 7))).events.at(-1)).toEqual(internal);
  expect(world.errors).toEqual([bug, bug, bug]);
});

test("a listing is JSON that nothing may store", async () => {
  const { headers, json } = await (await startEndpoint()).send(request("tools/list"));

  expect(headers).toMatchObject({ "cache-control": "no-store", "content-type": "application/json" });
  expect(json.result.tools).toHaveLength(1);
});

test("the handshake keeps a supported version and otherwise offers the newest of 2025", async () => {
  const world = await startEndpoint();
  const agreed = async (protocolVersion) => {
    const body = { ...INITIALIZE, params: { ...INITIALIZE.params, protocolVersion } };
    return (await world.send(body)).json.result.protocolVersion;
  };

  for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
    expect(await agreed(version)).toBe(version);
  expect(await agreed("2023-01-01")).toBe("2025-11-25");
  expect((await world.send(request("ping"))).json.result).toEqual({});
});

const ORIGINS = {
  TOOLGRANT_ALLOW_ORIGINS: "https://Agents.example:443/, vscode-webview://abc",
  TOOLGRANT_PUBLIC_URL: "https://mcp.example/base",
};

test.each([
  ["https://agents.example", 200],
  ["vscode-webview://abc", 200],
  ["https://mcp.example", 200],
  ["http://localhost:6274", 200],
  ["http://127.0.0.1", 200],
  ["http://[::1]:80", 200],
  ["http://agents.example", 403],
  ["https://agents.example:8443", 403],
  ["http://localhost.evil.example", 403],
  ["http://127.0.0.1.evil.example", 403],
  ["null", 403],
])("the Origin %s gets %i", async (origin, status) => {
  const reply = await (await startEndpoint({}, ORIGINS)).send(call2025(), { headers: { origin } });

  expect(reply.status).toBe(status);
  expect(reply.headers["access-control-allow-origin"]).toBe(status === 200 ? origin : undefined);
});

test("an accepted page passes its preflight, which carries no token", async () => {
  const world = await startEndpoint({}, ORIGINS);
  const headers = {
    authorization: undefined,
    origin: "https://agents.example",
    "access-control-request-headers": "authorization,mcp-name",
  };

  const reply = await world.send(undefined, { method: "OPTIONS", headers });

  expect(reply.status).toBe(204);
  expect(reply.headers["access-control-allow-headers"]).toBe("authorization,mcp-name");
});

test("an allowed origin that is no origin stops the start", async () => {
  const starting = startEndpoint({}, { TOOLGRANT_ALLOW_ORIGINS: "agents.example:8443" });

  await expect(starting).rejects.toMatchObject({ code: "invalid_setting" });
});
