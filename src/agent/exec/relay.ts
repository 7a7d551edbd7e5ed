// A loopback proxy from the agent to the broker. It adds the run's token and the source state to each request,
// and never sends a request twice.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { codeOf, messageOf } from "../../core/fault.ts";
import { createHttpServer } from "../../io/http/server.ts";
import type { SourceStateReader } from "./source-state.ts";

interface RelayOptions {
  /** The broker's URL, without `/mcp`. */
  url: string;
  token: string;
  source: Pick<SourceStateReader, "read">;
}

/**
 * Captures the relay's secret, and what follows `/mcp`. It is strict so that no path reaches another broker
 * route.
 */
const RELAY_PATH = /^\/([0-9a-f]{32})\/mcp((?:\/[a-z0-9-]{1,63})?\/?(?:\?[!-~]*)?)$/;
const REQUEST_HEADERS =
  /^(accept|content-(type|encoding)|last-event-id|mcp-.+|origin|trace(parent|state)|user-agent)$/;
/** `location` and `www-authenticate` are not forwarded, because either would make a client send the call again. */
const RESPONSE_HEADERS = /^(allow|cache-control|content-(type|encoding)|mcp-.+|retry-after)$/;
const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** Shorter than any proxy's idle timeout, so that no call is written to a socket that the proxy is closing. */
const IDLE_SOCKET_TIMEOUT = 4_000;

function pickHeaders(names: RegExp, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}

function sendError(outgoing: ServerResponse, status: number, message: string, id: unknown = null): void {
  outgoing.writeHead(status, { "content-type": "application/json" });
  outgoing.end(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32000, message } }));
}

async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return bytes <= MAX_BODY_BYTES ? Buffer.concat(chunks) : undefined;
}

/**
 * `mayCall` is also true for a body that cannot be understood here, since the broker might still run it as a
 * call.
 */
function inspectBody(body: Buffer): { id?: unknown; mayCall: boolean } {
  try {
    const { id, method } = JSON.parse(body.toString());
    return { id, mayCall: typeof method !== "string" || method === "tools/call" };
  } catch {
    return { mayCall: body.length > 0 };
  }
}

export async function startRelay({
  url,
  token,
  source,
}: RelayOptions): Promise<{ url: string; close(): void }> {
  const secret = randomBytes(16).toString("hex");
  const transport = new URL(url).protocol === "https:" ? https : http;
  const agent = new transport.Agent({ keepAlive: true, timeout: IDLE_SOCKET_TIMEOUT });

  async function relay(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const [, givenSecret, rest] = RELAY_PATH.exec(incoming.url ?? "") ?? [];
    if (givenSecret === undefined || !timingSafeEqual(Buffer.from(givenSecret), Buffer.from(secret))) {
      return sendError(outgoing, 404, "Not found. The MCP endpoint is in TOOLGRANT_MCP_URL.");
    }
    const body = await readBody(incoming);
    if (body === undefined) return sendError(outgoing, 413, "The request body is over the limit of 4 MiB.");
    const { id, mayCall } = inspectBody(body);
    const state = mayCall ? await source.read() : undefined;
    if (outgoing.destroyed) return;

    const headers = {
      ...pickHeaders(REQUEST_HEADERS, incoming.headers),
      authorization: `Bearer ${token}`,
      ...(state && { "toolgrant-source-state": state }),
    };
    const request = transport.request(`${url}/mcp${rest}`, { method: incoming.method, headers, agent });
    // Closing the stream is how a client cancels.
    outgoing.once("close", () => outgoing.writableFinished || request.destroy());
    request.on("error", () => {}).end(body);
    let response: IncomingMessage;
    try {
      [response] = await once(request, "response");
    } catch (error) {
      const advice = mayCall ? " Check whether the call took effect before you repeat it." : "";
      return sendError(
        outgoing,
        502,
        `No reply from the broker (${codeOf(error) ?? messageOf(error)}).${advice}`,
        id,
      );
    }
    outgoing
      .writeHead(response.statusCode ?? 502, pickHeaders(RESPONSE_HEADERS, response.headers))
      .flushHeaders();
    await pipeline(response, outgoing);
  }

  const server = createHttpServer({ keepAliveTimeout: 75_000 }, (incoming, outgoing) => {
    relay(incoming, outgoing).catch(() => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}/mcp`,
    close() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}
