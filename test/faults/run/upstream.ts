// MCP servers on one port that log each call as it arrives, and sometimes misbehave.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { TRACKER_TOOLS } from "../../support/manifests.ts";

const JSON_TYPE = { "content-type": "application/json" };
const EVENTS_TYPE = { "content-type": "text/event-stream" };
const MISBEHAVES_EVERY = 100;
const ANNOUNCES_EVERY = 5;
const LIST_CHANGED = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };

const RESULTS = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "tracker", version: "1" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: Object.entries(TRACKER_TOOLS).map(([name, tool]) => ({ name, ...tool })) }),
  "tools/call": (params) => ({ content: [{ type: "text", text: params.arguments.key }] }),
};

const answering = (status, headers, body) => (response) => response.writeHead(status, headers).end(body);

export const MISBEHAVIOURS = {
  "upstream hangs": [() => {}, (response) => response.writeHead(200, EVENTS_TYPE).flushHeaders()],
  "upstream resets": [
    (response) => response.socket?.resetAndDestroy(),
    (response) => response.writeHead(200, EVENTS_TYPE).write('data: {"jsonrpc":', () => response.destroy()),
  ],
  "upstream sends garbage": [
    (response) => response.socket?.end("\u0000ÿ not HTTP\r\n\r\n"),
    answering(200, JSON_TYPE, '{"jsonrpc":"2.0","result":'),
    answering(200, JSON_TYPE, '{"jsonrpc":"2.0","id":"another","result":{"content":[]}}'),
    answering(200, EVENTS_TYPE, "data: \u0000[\n\n"),
    answering(200, JSON_TYPE, `"${"x".repeat(2 ** 21)}"`),
    answering(502, { "content-type": "text/html" }, "<h1>Bad gateway</h1>"),
  ],
};

/** Says again and again that the tools have changed, which they have not, and then answers. */
function announceDuring(milliseconds, response, reply) {
  const send = (message) => response.write(`data: ${JSON.stringify(message)}\n\n`);
  response.writeHead(200, EVENTS_TYPE);
  const timer = setInterval(send, ANNOUNCES_EVERY, LIST_CHANGED);
  setTimeout(() => {
    clearInterval(timer);
    send(reply);
    response.end();
  }, milliseconds);
}

/** Only `/wiki` has sessions. A call with the title "Announce for N ms" is a long one, full of announcements. */
export async function startUpstream({ history, chance, now, struck }) {
  const sessions = new Set();
  const kinds = Object.keys(MISBEHAVIOURS);
  let requests = 0;

  function answer(request, response, { id, method, params }) {
    const keepsSessions = request.url === "/wiki";
    const ran = !keepsSessions || method === "initialize" || sessions.has(request.headers["mcp-session-id"]);
    if (method === "tools/call") history.dispatches.push({ call: params.arguments.key, at: now(), ran });
    if (!ran) return response.writeHead(404).end();
    if (id === undefined) return response.writeHead(202).end();
    if (upstream.misbehaves && ++requests % MISBEHAVES_EVERY === 0) {
      const kind = kinds[(requests / MISBEHAVES_EVERY) % kinds.length];
      struck(kind);
      upstream.unanswered.add(params?.arguments?.key);
      response.on("close", () => upstream.unanswered.delete(params?.arguments?.key));
      return chance.pick(MISBEHAVIOURS[kind])(response);
    }
    if (keepsSessions && method === "initialize") {
      response.setHeader("mcp-session-id", randomUUID());
      sessions.add(response.getHeader("mcp-session-id"));
    }
    const result = RESULTS[method]?.(params);
    const ending = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    const reply = { jsonrpc: "2.0", id, ...ending };
    const [, announceFor] = /^Announce for (\d+) ms/.exec(params?.arguments?.title) ?? [];
    if (announceFor) return announceDuring(Number(announceFor), response, reply);
    return response.writeHead(200, JSON_TYPE).end(JSON.stringify(reply));
  }

  const server = createServer((request, response) => {
    if (request.method === "DELETE") sessions.delete(request.headers["mcp-session-id"]);
    if (request.method !== "POST") return void response.writeHead(405).end();
    json(request).then(
      (message) => answer(request, response, message),
      () => response.destroy(),
    );
  });
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const upstream = {
    url: `http://127.0.0.1:${server.address().port}`,
    misbehaves: false,
    /** The names of the calls that it keeps waiting. */
    unanswered: new Set(),
    cut() {
      const hit = sockets.size;
      server.closeAllConnections();
      return hit;
    },
    forgetSessions() {
      const hit = sessions.size;
      sessions.clear();
      return hit;
    },
    close: () => server.close().closeAllConnections(),
  };
  return upstream;
}
