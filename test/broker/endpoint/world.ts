import { once } from "node:events";
import { request } from "node:http";
import { serve } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { mcpEndpoint } from "../../../src/broker/endpoint/routes.ts";
import { Fault } from "../../../src/core/fault.ts";
import { readSettings } from "../../../src/io/settings.ts";
import { connectClient } from "../../support/clients.ts";

export const text = (words) => ({ content: [{ type: "text", text: words }] });
export const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });

export function storeDown() {
  throw new Fault("store_unavailable", "The database at db.internal is down.", "Start it.");
}

export const call2025 = (params = {}, id = 1) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name: "echo", arguments: {}, ...params },
});
export const META_2026 = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
export const HEADERS_2026 = {
  "mcp-protocol-version": "2026-07-28",
  "mcp-method": "tools/call",
  "mcp-name": "echo",
};

/** The endpoint on loopback, over a Broker whose parts a test may replace. The tokens are `ana` and `bob`. */
export async function startEndpoint(overrides = {}, env = {}) {
  const calls = [];
  const refused = [];
  const errors = [];
  const outages = [];
  const revoked = new Set();
  const watchers = new Set();
  const broker = {
    identify: async (token) =>
      ["ana", "bob"].includes(token) ? { subject: token, groups: [], keyId: `key-${token}` } : undefined,
    confirm: async ({ subject }) => !revoked.has(subject),
    listTools: async () => [tool("echo")],
    definitionOf: async () => undefined,
    run: (call) => text(JSON.stringify(call.arguments)),
    async callTool(call) {
      if (revoked.has(call.identity.subject)) return undefined;
      if (call.refusal) return { isError: true, receipt: refused.push(call) };
      calls.push(call);
      return broker.run(call);
    },
    logOutage: (error) => outages.push(error),
    watch(identity, connector, notify) {
      const watcher = { identity, connector, notify };
      watchers.add(watcher);
      return () => watchers.delete(watcher);
    },
    ...overrides,
  };
  const log = { error: ({ error }) => errors.push(error) };
  const { routes, closeStreams } = mcpEndpoint({ broker, settings: readSettings(env), log });
  const server = serve({ fetch: routes.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}/mcp`;

  /** A request whose body is still to be written. A header given as `undefined` is left out. */
  function begin({ method = "POST", path = "", headers = {} } = {}) {
    const all = {
      authorization: "Bearer ana",
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    };
    const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    const sent = request(url + path, { method, headers: given });
    const response = new Promise((resolve) => sent.on("response", resolve));
    // Tests cut connections on purpose.
    sent.on("error", () => {});
    return { sent, response };
  }

  function open(body, options) {
    const begun = begin(options);
    begun.sent.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    return begun;
  }

  async function connect(options = {}) {
    const agent = await connectClient({ token: "ana", ...options, url: url + (options.path ?? "") });
    onTestFinished(() => agent.close());
    return agent;
  }

  const send = async (body, options) => readAll(await open(body, options).response);
  return {
    broker,
    server,
    calls,
    refused,
    errors,
    outages,
    revoked,
    watchers,
    closeStreams,
    begin,
    open,
    send,
    connect,
  };
}

export async function readAll(response) {
  const body = Buffer.concat(await response.toArray()).toString();
  const { statusCode: status, headers } = response;
  const json = headers["content-type"] === "application/json" && body ? JSON.parse(body) : undefined;
  const events = [...body.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
  return { status, headers, body, json, events };
}
