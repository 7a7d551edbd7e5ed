// The baseline: SDK 1's server in front of SDK 1's client, with no policy and no receipts.
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const info = { name: "proxy", version: "1" };
const client = new Client(info);
// The transport gives every request one signal, whose listeners pile up under load and would slow the baseline.
const unsignalled = (url, init) => fetch(url, { ...init, signal: undefined });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2]), { fetch: unsignalled }));

// One server in one session, which is faster than the SDK's stateless pattern of a server for each request.
const mcp = new Server(info, { capabilities: { tools: {} } });
mcp.setRequestHandler(CallToolRequestSchema, ({ params }) => client.callTool(params));
const transport = new StreamableHTTPServerTransport({
  sessionIdGenerator: () => "bench",
  enableJsonResponse: true,
});
await mcp.connect(transport);

const server = createServer((request, response) => transport.handleRequest(request, response));
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
