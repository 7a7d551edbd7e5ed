// An MCP server that answers at once, so that what is measured is the proxy in front of it.
import { createServer } from "node:http";
import { TRACKER_TOOLS } from "../support/manifests.ts";

const RESULTS = {
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "tracker", version: "1" },
  },
  "tools/list": { tools: Object.entries(TRACKER_TOOLS).map(([name, tool]) => ({ name, ...tool })) },
  "tools/call": { content: [{ type: "text", text: "PAY-1 is open." }] },
};

function answer(body, response) {
  const { id, method } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const result = RESULTS[method];
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  response.writeHead(200, { "content-type": "application/json" });
  return response.end(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

const server = createServer((request, response) => {
  if (request.method !== "POST") return void response.writeHead(405).end();
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", () => answer(body, response));
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
