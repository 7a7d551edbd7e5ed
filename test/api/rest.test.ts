import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { OPERATIONS } from "../../src/control/operations/list.ts";
import { refusalCode } from "../support/clients.ts";
import { grant } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { runSql } from "../support/postgres-server.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { restAt } from "./rest.ts";

async function served(role = "serve") {
  const world = await createWorld();
  await world.apply(...governing(await world.upstream()), grant("reads"));
  const server = await world.start(role);
  const key = await world.admin("key_create", { subject: "root", admin: true });
  return { world, server, key, send: restAt(server.url, key.token) };
}

test("requests are read as the schema says, and every mistake is a problem with a code and a hint", async () => {
  const { world, server, key, send } = await served();
  for (const subject of ["ana", "ben"]) await world.admin("key_create", { subject, groups: ["payments"] });

  const first = await send("GET /keys?limit=2");
  const second = await send(`GET /keys?limit=2&cursor=${first.json.next}`);
  expect(first.headers.get("cache-control")).toBe("no-store");
  expect(first.json.keys.map(({ subject }) => subject)).toEqual(["root", "ana"]);
  expect(second.json).toMatchObject({ keys: [{ subject: "ben" }], next: null });

  const rows = async (query) => (await send(`GET /access?${query}`)).json.access.length;
  expect(await rows("subject=ana&inactive=true")).toBe(1);
  expect(await rows("subject=ana&groups=")).toBe(0);
  expect(await rows("groups=support&groups=payments")).toBe(1);
  expect((await send("GET /sync/7")).json).toMatchObject({ served: false });
  expect((await send("POST /resume")).json).toEqual({ suspended: false });

  const deep = `{"connector":"a","tool":"b","arguments":{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}}`;
  for (const [route, body, status, code, detail, headers] of [
    ["GET /keys?limit=many", undefined, 400, "invalid_input", '"limit" must be a whole number'],
    ["GET /unused?since=0000-01-01T00:00:00Z", undefined, 400, "invalid_input", "since"],
    ["GET /calls?since=2026-01-01T00:00:00-23:00", undefined, 400, "invalid_input", "since"],
    ["GET /keys?limit=1&limit=2", undefined, 400, "invalid_input", "twice"],
    ["GET /keys?__proto__=1", undefined, 400, "invalid_input", "no parameter"],
    ["POST /sync?acceptRewind=abcdef0", undefined, 400, "invalid_input", "in the body"],
    ["POST /keys", { subject: "ana", role: "x" }, 400, "invalid_input", 'no field "role"'],
    ["POST /keys", {}, 400, "invalid_input", '"subject" is required'],
    ["POST /keys", "[]", 400, "invalid_input", "JSON object"],
    ["POST /keys", "{", 400, "invalid_input", "not JSON"],
    ["POST /explain", deep, 400, "invalid_input", "nested too deeply"],
    ["POST /keys/a/revoke", { id: "b" }, 400, "invalid_input", "differs"],
    ["POST /keys/%00/revoke", {}, 400, "invalid_input", "character"],
    ["POST /keys", "{}", 415, "unsupported_media_type", "application/json", { "content-type": "text/plain" }],
    ["POST /keys", " ".repeat(2 ** 22 + 1), 413, "too_large", "4 MiB"],
    ["GET /connectors/trackr/tools", undefined, 404, "not_found", "Did you mean"],
    ["DELETE /keys", undefined, 405, "method_not_allowed", "POST"],
    ["POST /apply", {}, 404, "not_found", "no such route"],
  ]) {
    const reply = await send(route, body, headers);
    expect(reply.json, route).toMatchObject({ status, code, detail: expect.stringContaining(detail) });
    expect([reply.status, reply.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
    expect(reply.json.hint).toMatch(/\.$/);
  }

  await world.admin("revoke", { target: "subject/root", reason: "stolen laptop" });
  expect((await send("POST /holds/restore", { target: "subject/root", reason: "me" })).status).toBe(403);
  await world.admin("restore", { target: "subject/root", reason: "found" });
  expect((await send("GET /status")).status).toBe(200);
  await world.admin("key_revoke", { id: key.id });
  const refused = await send("GET /status");
  expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([
    401,
    'Bearer realm="toolgrant"',
  ]);

  const { json: description } = await restAt(server.url)("GET /openapi.json");
  expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
  expect(description.openapi).toBe("3.1.0");
  for (const { name, route, input } of OPERATIONS) {
    const [method, path] = route.split(" ");
    const { operationId, parameters } = description.paths[`/api/v1${path}`][method.toLowerCase()];
    expect(operationId).toBe(name);
    const inPath = parameters.filter((parameter) => parameter.in === "path").map(({ name }) => name);
    expect(inPath.sort(), name).toEqual((path.match(/(?<=\{)\w+/g) ?? []).sort());
    // A query can carry only plain values, and lists of them.
    for (const schema of method === "GET" ? Object.values(input.properties) : []) {
      expect((schema.items ?? schema).type, name).not.toBe("object");
    }
  }
});

test("a broker serves only what is meant for it", async () => {
  const { server, send } = await served("broker");

  const { json: description } = await send("GET /openapi.json");
  const described = Object.values(description.paths).flatMap(Object.values);
  expect(described.map(({ operationId }) => operationId).sort()).toEqual(
    OPERATIONS.flatMap(({ name, onBroker }) => (onBroker ? name : [])).sort(),
  );
  expect((await send("GET /status")).json).toMatchObject({
    status: 404,
    hint: expect.stringContaining("controller"),
  });
  expect((await fetch(`${server.url}/admin/mcp`, { method: "POST" })).status).toBe(404);
});

test("the administrators' MCP endpoint takes null for absent, and long numbers in a handshake", async () => {
  const { server, key } = await served();
  const client = '"protocolVersion":"2025-06-18","clientInfo":{"name":"go","version":"1","title":null}';

  for (const [method, params] of [
    [
      "initialize",
      `{${client},"capabilities":{"roots":null,"experimental":{"a":{"id":1915883588174806058}}}}`,
    ],
    ["initialize", `{${client},"capabilities":null}`],
    ["tools/list", "null"],
    ["tools/call", '{"name":"status","arguments":null,"_meta":null}'],
  ]) {
    const response = await fetch(`${server.url}/admin/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${key.token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`,
    });
    const reply = await response.text();

    expect(reply, params).toContain('"result":');
    expect(reply, params).not.toContain('"isError":true');
  }
});

test.runIf(hasPostgres)(
  "a database that is gone is an outage to callers, who are not told its name",
  async () => {
    const { world, server, send } = await served();
    const agent = await world.agent(server);
    const call = () => agent.call("tracker__get_issue", { key: "PAY-1" });
    await call();
    const url = new URL(world.env.TOOLGRANT_DATABASE_URL);
    await runSql(new URL("postgres", url).href, `DROP DATABASE ${url.pathname.slice(1)} WITH (FORCE)`);

    // The first requests find their connections closed. Only a new connection learns that the database is gone.
    await eventually(async () => (await send("GET /status")) && server.output).toContain("does not exist");
    expect((await send("GET /status")).json).toMatchObject({
      status: 503,
      code: "store_unavailable",
      detail: "The server cannot reach its database.",
    });
    expect(refusalCode(await call())).toBe("store_unavailable");
  },
);
