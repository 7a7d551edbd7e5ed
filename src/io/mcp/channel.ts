// A channel is what a handshake with one server produces. This file also builds the messages that are sent on
// it.
// MCP has two eras. The legacy versions begin with `initialize`, and may have a session. The modern version
// (2026) has neither: each request carries its version and the client's capabilities.

import type { JsonObject } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { PACKAGE } from "../files/packaged.ts";
import type { NetworkGuard } from "../http/guard.ts";
import type { HttpTransfer, ResponseHandler } from "../http/transfer.ts";
import { type CookieJar, createCookieJar } from "./cookies.ts";
import type { AccessToken, PersonalConnection, UpstreamEndpoint } from "./endpoint.ts";
import type { SseRouter } from "./sse-router.ts";

export const MODERN_VERSION = "2026-07-28";
/** The versions that begin with `initialize`, newest first. */
export const LEGACY_VERSIONS = [
  "2025-11-25",
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
  "2024-10-07",
] as const;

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
  version: string | undefined;
  /** Whether it speaks `MODERN_VERSION`. */
  modern: boolean;
  sessionId: string | undefined;
  /** Sent with every request. A flat list: name, value, name, value. */
  headers: string[];
  token: AccessToken | undefined;
  /** Set if the credential is one person's. Whatever is sent between calls must first find it still live. */
  connection: PersonalConnection | undefined;
  /** Gives the header with a new caller token, as a name and a value. */
  callerHeader: (() => [string, string]) | undefined;
  /** The endpoint's `secret`, as it is now. */
  readSecret(): string | undefined;
  cookies: CookieJar;
  /** Whether several callers use it. Then it keeps no cookies, since one caller's would go with another's call. */
  isShared: boolean;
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

function callerHeaderOf({ callerTokens }: UpstreamEndpoint, tool?: string): Channel["callerHeader"] {
  return callerTokens && (() => [callerTokens.header, callerTokens.forCaller(tool)]);
}

/** A channel that has no protocol version and no session yet. */
export function createChannel(guard: NetworkGuard, endpoint: UpstreamEndpoint): Channel {
  const headers = new Map([
    ["user-agent", `${CLIENT_INFO.name}/${CLIENT_INFO.version}`],
    ["accept-encoding", "identity"],
    ...endpoint.headers,
    ["accept", "application/json, text/event-stream"],
  ]);
  const cookies = createCookieJar(headers.get("cookie"));
  for (const name of ["content-type", "cookie", "mcp-protocol-version", "mcp-session-id"])
    headers.delete(name);
  return {
    guard,
    url: new URL(endpoint.url),
    version: undefined,
    modern: false,
    sessionId: undefined,
    headers: [...headers].flat(),
    token: endpoint.token,
    connection: endpoint.connection,
    callerHeader: callerHeaderOf(endpoint),
    readSecret: () => endpoint.secret,
    cookies,
    isShared: false,
  };
}

/** Sets what the handshake has settled on. Call it once for a channel. */
export function setProtocol(channel: Channel, version: string | undefined, sessionId?: string): void {
  channel.version = version;
  channel.modern = version === MODERN_VERSION;
  channel.sessionId = sessionId;
  if (version) channel.headers.push("mcp-protocol-version", version);
  if (sessionId) channel.headers.push("mcp-session-id", sessionId);
}

/**
 * Gives a pooled channel the credential of an endpoint with the same key. The token object that it was opened with may
 * have left its cache since, and would then never be renewed.
 */
export function adoptCredential(channel: Channel, { token, callerTokens }: UpstreamEndpoint): void {
  channel.token = token;
  channel.callerHeader = callerTokens && (() => [callerTokens.header, callerTokens.forToolgrant()]);
}

/** A pooled channel as one caller uses it, so that concurrent calls never send each other's caller token. */
export function asCaller(channel: Channel, endpoint: UpstreamEndpoint, tool?: string): Channel {
  return endpoint.callerTokens ? { ...channel, callerHeader: callerHeaderOf(endpoint, tool) } : channel;
}

export function markShared(channel: Channel): void {
  channel.isShared = true;
  channel.cookies.clear();
}

/**
 * Sends one HTTP request, with the token's current value and the session's cookies. A 401 is reported to the
 * token.
 */
export function transmit(
  channel: Channel,
  { method, headers, body }: OutboundMessage,
  options: { maxBytes: number; longLived?: boolean },
  handler: ResponseHandler,
): HttpTransfer {
  const { guard, url, token, cookies, callerHeader } = channel;
  const bearer = token?.value;
  const cookie = cookies.header();
  if (bearer !== undefined) headers = [...headers, "authorization", `Bearer ${bearer}`];
  if (cookie !== undefined) headers = [...headers, "cookie", cookie];
  if (callerHeader) headers = [...headers, ...callerHeader()];
  return guard.send(
    { url, method, headers, body, ...options },
    {
      onResponse(status, received) {
        if (status === 401 && bearer !== undefined) token?.onRefused(bearer);
        if (received["set-cookie"] && !channel.isShared) cookies.store(received["set-cookie"]);
        handler.onResponse(status, received);
      },
      onData: (chunk) => handler.onData(chunk),
      onEnd: (failure) => handler.onEnd(failure),
    },
  );
}

/**
 * A POST of one JSON-RPC message. On its own, use it for a notification or for an answer to the server's
 * request.
 */
export function buildPost(channel: Channel, message: JsonObject): OutboundMessage {
  const headers = [...channel.headers, "content-type", "application/json"];
  return { method: "POST", headers, body: stringifyJson({ jsonrpc: "2.0", ...message }), id: undefined };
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
