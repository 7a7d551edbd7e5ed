// A channel is what a handshake with one server produces. This file also builds the messages that are sent on
// it.
// MCP has two eras. The legacy versions begin with `initialize`, and may have a session. The modern version
// (2026) has neither: each request carries its version and the client's capabilities.
import type { JsonObject } from "../../core/json.ts";
import { PACKAGE } from "../files/packaged.ts";
import type { NetworkGuard } from "../http/guard.ts";
import type { AccessToken, UpstreamEndpoint } from "./endpoint.ts";
import type { SseRouter } from "./sse-router.ts";

export const MODERN_VERSION = "2026-07-28";
/** The versions that begin with `initialize`, newest first. */
export const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26"] as const;
/**
 * The HTTP+SSE transport belongs to 2024-11-05, but most servers that use it accept any version that their
 * SDK knows.
 */
export const SSE_VERSIONS = [...LEGACY_VERSIONS, "2024-11-05"] as const;

export const CLIENT_INFO = { name: "toolgrant", version: PACKAGE.version };

/** The `_meta` fields that every 2026 request carries in place of `initialize`. No capability is offered. */
const MODERN_META = {
  "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** All that is needed to send a message to one server. It is not a socket: the guard pools those. */
export interface Channel {
  guard: NetworkGuard;
  url: URL;
  /** Whether it speaks `MODERN_VERSION`. */
  modern: boolean;
  sessionId: string | undefined;
  /** Sent with every request. A flat list: name, value, name, value. */
  headers: string[];
  /**
   * Set only with `transport: sse`, where every reply arrives on one stream. That stream is the session, so
   * there is no `sessionId`.
   */
  router?: SseRouter;
  onListChanged?: () => void;
}

/** Whether the server keeps a session for this channel. */
export function isStateful({ sessionId, router }: Channel): boolean {
  return sessionId !== undefined || router !== undefined;
}

/** A message that is ready to send. Only a JSON-RPC request has an `id`. */
export interface OutboundMessage {
  method: "GET" | "POST" | "DELETE";
  headers: string[];
  body: string | undefined;
  id: number | undefined;
}

/**
 * Wraps the guard so that each request carries the token's current value, and a 401 is reported to the token.
 */
function withToken(guard: NetworkGuard, token: AccessToken): NetworkGuard {
  return {
    ...guard,
    send(request, handler) {
      const { value } = token;
      return guard.send(
        { ...request, headers: [...request.headers, "authorization", `Bearer ${value}`] },
        {
          onResponse(status, headers) {
            if (status === 401) token.onRefused(value);
            handler.onResponse(status, headers);
          },
          onData: (chunk) => handler.onData(chunk),
          onEnd: (failure) => handler.onEnd(failure),
        },
      );
    },
  };
}

/** Leave out `version` for a channel on which `initialize` has not been answered yet. */
export function createChannel(
  guard: NetworkGuard,
  endpoint: UpstreamEndpoint,
  version?: string,
  sessionId?: string,
): Channel {
  const headers = new Map([
    ["user-agent", `${CLIENT_INFO.name}/${CLIENT_INFO.version}`],
    ["accept-encoding", "identity"],
    ...endpoint.headers,
    ["accept", "application/json, text/event-stream"],
  ]);
  headers.delete("content-type");
  if (version) headers.set("mcp-protocol-version", version);
  if (sessionId) headers.set("mcp-session-id", sessionId);
  const modern = version === MODERN_VERSION;
  const sender = endpoint.token ? withToken(guard, endpoint.token) : guard;
  return { guard: sender, url: new URL(endpoint.url), modern, sessionId, headers: [...headers].flat() };
}

/**
 * A POST of one JSON-RPC message. On its own, use it for a notification or for an answer to the server's
 * request.
 */
export function buildPost(channel: Channel, message: JsonObject): OutboundMessage {
  const headers = [...channel.headers, "content-type", "application/json"];
  return { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }), id: undefined };
}

export function buildBodiless(
  channel: Channel,
  method: "GET" | "DELETE",
  ...extra: string[]
): OutboundMessage {
  return { method, headers: [...channel.headers, ...extra], body: undefined, id: undefined };
}

let lastId = 0;

/**
 * A JSON-RPC request with a new id. If `meta` is given, even empty, the request asks for progress
 * notifications, with its id as the progress token.
 */
export function buildRequest(
  channel: Channel,
  method: string,
  params: JsonObject,
  meta?: JsonObject,
): OutboundMessage {
  const id = ++lastId;
  const callMeta = meta && { progressToken: id, ...meta };
  const _meta = channel.modern ? { ...MODERN_META, ...callMeta } : callMeta;
  const request = buildPost(channel, { id, method, params: _meta ? { ...params, _meta } : params });
  if (channel.modern) request.headers.push("mcp-method", method);
  request.id = id;
  return request;
}
