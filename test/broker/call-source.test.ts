// What a receipt says of where its call came from: `client`, `address` and `traceId`.
import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { startRelay } from "../../src/agent/exec/relay.ts";
import { PACKAGE } from "../../src/io/files/packaged.ts";
import { CLIENTS } from "../support/clients.ts";
import { toolgrant } from "../support/in-process.ts";
import { insatiable, startModel } from "../support/model.ts";
import { callAs, invokeAs } from "../support/runs.ts";
import { startCompany } from "../support/sign-in.ts";
import { createWorld, governedTracker } from "../support/world.ts";

const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const TRACE = { traceparent: `00-${TRACE_ID}-00f067aa0ba902b7-01`, tracestate: "acme=1" };
const KEY = { key: "PAY-1" };

const sources = async (world) =>
  (await world.receipts()).map(({ client, address, traceId }) => [client, address, traceId]);

test("each protocol version, compact mode, a refusal and the relay of exec", async () => {
  const { world, tracker, broker, agent } = await governedTracker();
  const compact = await world.agent(broker, { path: "/mcp?mode=compact" });
  const relay = await startRelay({
    url: broker.url,
    token: agent.key.token,
    source: { read: async () => undefined },
  });
  onTestFinished(relay.close);

  for (const client of CLIENTS)
    await (await world.agent(broker, client)).call("tracker__get_issue", KEY, { _meta: TRACE });
  await compact.call(
    "external_mcp",
    { connector: "tracker", tool: "get_issue", arguments: KEY },
    { _meta: TRACE },
  );
  const relayed = { url: relay.url.replace(/\/mcp$/, "") };
  await callAs(relayed, { token: "none" }, "get_issue", KEY, { ...TRACE, "user-agent": "coder/2" });
  await agent.call("tracker__create_issue", { title: "x" });

  expect(await sources(world)).toEqual([
    ["node", "127.0.0.1", TRACE_ID],
    ["node", "127.0.0.1", TRACE_ID],
    ["test-agent/1.0.0", "127.0.0.1", TRACE_ID],
    ["test-agent/1.0.0", "127.0.0.1", TRACE_ID],
    ["coder/2", "127.0.0.1", TRACE_ID],
    ["test-agent/1.0.0", "127.0.0.1", null],
  ]);
  expect(tracker.calls).toMatchObject(Array(5).fill({ headers: TRACE }));
  const [{ invocationId }] = await world.receipts();
  expect((await world.run("calls", "show", invocationId)).stdout).toMatch(
    new RegExp(`client +node\naddress +127.0.0.1\ntraceId +${TRACE_ID}\n`),
  );
  const own = (await invokeAs(world, agent.key, "my_calls")).calls.at(-1);
  expect(own).toMatchObject({ client: "coder/2", traceId: TRACE_ID });
  expect(own).not.toHaveProperty("address");
});

test("the playground, the chat, and commands with and without a server", async () => {
  const model = await startModel(insatiable(["tracker__get_issue", KEY]));
  const env = { ...model.env, TOOLGRANT_TOOL_ROUNDS: "1", TOOLGRANT_TRUSTED_PROXIES: "127.0.0.1" };
  const { world, broker, agent } = await governedTracker({ world: { env } });
  const server = await world.start("serve");
  const { token } = agent.key;
  const post = async (path, body) => {
    const headers = {
      ...TRACE,
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      "x-forwarded-for": "203.0.113.9",
    };
    await (
      await fetch(`${server.url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) })
    ).text();
  };

  await post("/playground/call", { name: "tracker__get_issue", arguments: KEY });
  await post("/chat", { messages: [{ role: "user", content: "Look." }] });
  for (const place of [world.env, { ...env, TOOLGRANT_URL: broker.url }])
    for (const args of [
      ["call", "tracker", "get_issue", JSON.stringify(KEY)],
      ["ask", "Look."],
    ])
      await toolgrant(args, { env: { ...place, TOOLGRANT_TOKEN: token } });

  const own = (part) => `toolgrant-${part}/${PACKAGE.version}`;
  expect(await sources(world)).toEqual([
    [own("playground"), "203.0.113.9", TRACE_ID],
    [own("chat"), "203.0.113.9", TRACE_ID],
    ...Array(2).fill([own("cli"), null, null]),
    ...Array(2).fill([own("cli"), "127.0.0.1", null]),
  ]);
});

test("a signed-in client has the name that the person allowed, unless the call names another", async () => {
  const company = await startCompany();
  const key = await company.signIn();

  for (const era of ["2025", "2026"])
    await (await company.world.agent(company, { key, era })).call("tracker__get_issue", KEY);

  expect((await company.world.receipts()).map(({ client }) => client)).toEqual([
    "Editor",
    "test-agent/1.0.0",
  ]);
});

test("a client's name stays short text, and only a trusted proxy is believed", async () => {
  const { world, broker, agent } = await governedTracker({
    world: { env: { TOOLGRANT_TRUSTED_PROXIES: "127.0.0.1, 10.0.0.0/8" } },
  });
  world.env.TOOLGRANT_TRUSTED_PROXIES = "";
  const untrusting = await world.start("broker");
  async function call({ url }, clientInfo) {
    const headers = {
      authorization: `Bearer ${agent.key.token}`,
      "content-type": "application/json",
      "x-forwarded-for": ["198.51.100.1, 203.0.113.9", "10.0.0.2"],
    };
    const params = {
      name: "tracker__get_issue",
      arguments: KEY,
      _meta: { "io.modelcontextprotocol/clientInfo": clientInfo },
    };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const [response] = await once(request(`${url}/mcp`, { method: "POST", headers }).end(body), "response");
    await response.toArray();
  }

  await call(broker, { name: '","keyId":"x",\n\u001b[2J\u0000', version: 1 });
  await call(broker, { name: "n".repeat(100_000), version: "1" });
  await call(untrusting, "not an object");

  expect(await sources(world)).toEqual([
    ['","keyId":"x",\\u{a}\\u{1b}[2J\\u{0}', "203.0.113.9", null],
    [`${"n".repeat(200)}…`, "203.0.113.9", null],
    [null, "127.0.0.1", null],
  ]);
  expect(await world.receipts({ key: agent.key.id })).toHaveLength(3);
});

test("a server does not start with a proxy that is no address", async () => {
  const world = await createWorld({ env: { TOOLGRANT_TRUSTED_PROXIES: "10.0.0.0/8,ingress" } });

  for (const role of ["broker", "serve"])
    await expect(world.start(role)).rejects.toThrow(/TOOLGRANT_TRUSTED_PROXIES has the entry \\?"ingress/);
});
