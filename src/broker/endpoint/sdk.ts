import type { IncomingHttpHeaders } from "node:http";
import {
  createMcpHandler,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { nextSlice } from "../../concurrency/time-slices.ts";
import { quotaAccountOf } from "../../control/identity/actor.ts";
import { ExactNumber, toNearest } from "../../core/exact-number.ts";
import { type Json, type JsonObject, mapValues, replaceScalars } from "../../core/json.ts";
import { PACKAGE } from "../../io/files/packaged.ts";
import type { RequestContext, RpcMessage } from "./message.ts";
import { JSON_HEADERS } from "./responses.ts";
import { LEGACY_VERSIONS, VERSION_2026 } from "./versions.ts";

/** This server gets no broker, so no request to it can call a tool. tools-list.ts fills in its empty list. */
function createServer(): Server {
  const server = new Server(
    { name: "toolgrant", version: PACKAGE.version },
    { capabilities: { tools: { listChanged: true } }, supportedProtocolVersions: LEGACY_VERSIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools: [] }));
  return server;
}

/**
 * A request's `params` as the SDK's schemas take them. They know only JavaScript's numbers, and the SDK sends none of
 * these back. They also insist on `capabilities`, which a client that has none may leave out.
 */
export function paramsForSdk(method: Json | undefined, params: JsonObject): JsonObject {
  // `roundNumbers` recurses, and nothing bounds the depth of these.
  const round = (one: Json): Json => (one instanceof ExactNumber ? toNearest(one) : one);
  const rounded = mapValues(params, (value, key) =>
    key === "arguments" ? value : replaceScalars(value, round),
  );
  return method === "initialize" ? { capabilities: {}, ...rounded } : rounded;
}

async function forwardToServer(
  server: Server,
  message: RpcMessage,
  headers: IncomingHttpHeaders,
): Promise<Response> {
  const { id, method, version } = message;
  const params = paramsForSdk(method, message.params);
  const options = { parsedBody: { jsonrpc: "2.0", id, method, params } };
  // The SDK never sees the caller's token, and nothing connects to this URL.
  const request = new Request("http://localhost/mcp", {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": version,
      "mcp-method": String(headers["mcp-method"] ?? ""),
      "mcp-name": String(headers["mcp-name"] ?? ""),
    },
  });
  if (version === VERSION_2026)
    return createMcpHandler(() => server, { legacy: "reject" }).fetch(request, options);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, options);
}

interface SdkAnswer {
  status: number;
  text: string;
}

/**
 * Answers a request other than `tools/call`: the handshakes, `ping`, `tools/list` and unknown methods. Each costs more
 * than a call does, so it waits for a time slice.
 */
export async function askSdk(
  { identity, incoming }: RequestContext,
  message: RpcMessage,
): Promise<SdkAnswer> {
  await nextSlice(quotaAccountOf(identity));
  const server = createServer();
  try {
    const response = await forwardToServer(server, message, incoming.headers);
    return { status: response.status, text: await response.text() };
  } finally {
    await server.close();
  }
}

export function sdkResponse({ status, text }: SdkAnswer): Response {
  return new Response(text, { status, headers: JSON_HEADERS });
}
