// Opens a channel to a server: `server/discover` in the modern era, `initialize` in the legacy one (see
// channel.ts). No handshake calls a tool, so it is safe to try one after the other.
import { LRUCache } from "lru-cache";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { DEFAULT_LIMITS } from "../../core/manifest/limits.ts";
import type { NetworkGuard } from "../http/guard.ts";
import {
  buildBodiless,
  buildPost,
  buildRequest,
  type Channel,
  CLIENT_INFO,
  createChannel,
  LEGACY_VERSIONS,
  MODERN_VERSION,
  SSE_VERSIONS,
} from "./channel.ts";
import type { UpstreamEndpoint } from "./endpoint.ts";
import type { UpstreamFailure, UpstreamProblem } from "./exchange.ts";
import { sendOneWay } from "./one-way.ts";
import { asFailure, EVENT_TOO_LARGE, NO_COMMON_VERSION, NOT_MCP, replyProblem } from "./problem.ts";
import type { FailedReply } from "./reply.ts";
import { type RequestLimits, sendOnce } from "./request.ts";
import { openSseStream } from "./sse.ts";

/** How long a handshake, or a whole discovery, may take. */
export interface TimeLimit {
  /** On the clock of `performance.now()`. */
  deadline: number;
  signal?: AbortSignal | undefined;
  /** What to report when the deadline passes. */
  timeoutProblem: UpstreamProblem;
  /**
   * With `transport: sse`, the size limit of one event on the session's stream. Defaults to `streamBytes`.
   */
  eventBytes?: number;
}

export interface OpenedChannel {
  kind: "open";
  channel: Channel;
  /** Whether the server declared the capability `tools.listChanged`. */
  announcesListChanges: boolean;
}

export interface Handshaker {
  open(endpoint: UpstreamEndpoint, timeLimit: TimeLimit): Promise<OpenedChannel | UpstreamFailure>;
  /** Ends the channel's session, if it has one, in the background. */
  end(channel: Channel): void;
  /** Resolves when the requests that `end` has started so far are finished. */
  ended(): Promise<unknown>;
}

/**
 * `rejected` means that the server answered and turned down this kind of handshake, so the other era is worth
 * trying.
 */
type HandshakeResult = OpenedChannel | (UpstreamFailure & { rejected: boolean });

/**
 * Servers reject a handshake of the wrong era with many different statuses. These statuses are about
 * something else, such as the credential or an outage, so the other era is not tried.
 */
const NON_PROTOCOL_STATUSES = [401, 403, 407, 408, 429, 502, 503, 504];
/**
 * How long a server is remembered as legacy. It expires so that an upgraded server gets the modern protocol.
 */
const LEGACY_TTL_MS = 3_600_000;

function toRequestLimits({ deadline, signal }: TimeLimit): RequestLimits {
  return { deadline, signal, silenceTime: Number.POSITIVE_INFINITY, bytes: DEFAULT_LIMITS.streamBytes };
}

function failedHandshake(
  reply: FailedReply,
  method: string,
  { url, router }: Channel,
  timeLimit: TimeLimit,
): HandshakeResult {
  const rejected =
    reply.kind === "rpc-error" ||
    (reply.kind === "lost" && reply.cause === "malformed") ||
    (reply.kind === "http-error" && reply.status >= 400 && !NON_PROTOCOL_STATUSES.includes(reply.status));
  const limits = { time: timeLimit.timeoutProblem, bytes: router ? EVENT_TOO_LARGE : NOT_MCP };
  return { ...asFailure(replyProblem(reply, { method, url }, limits)), rejected };
}

function openedChannel(channel: Channel, { capabilities }: JsonObject): OpenedChannel {
  const tools = isJsonObject(capabilities) ? capabilities.tools : undefined;
  return { kind: "open", channel, announcesListChanges: isJsonObject(tools) && tools.listChanged === true };
}

async function openModern(
  guard: NetworkGuard,
  endpoint: UpstreamEndpoint,
  timeLimit: TimeLimit,
): Promise<HandshakeResult> {
  const channel = createChannel(guard, endpoint, MODERN_VERSION);
  const reply = await sendOnce(
    channel,
    buildRequest(channel, "server/discover", {}),
    toRequestLimits(timeLimit),
  );
  if (reply.kind !== "result") return failedHandshake(reply, "server/discover", channel, timeLimit);
  const { supportedVersions } = reply.result;
  const isSupported = Array.isArray(supportedVersions) && supportedVersions.includes(MODERN_VERSION);
  return isSupported
    ? openedChannel(channel, reply.result)
    : { ...asFailure(NO_COMMON_VERSION), rejected: true };
}

/**
 * The legacy handshake. `initialize` is sent on `first`; `negotiated` then builds the channel for the version
 * and session id that the server answered with.
 */
async function initialize(
  first: Channel,
  timeLimit: TimeLimit,
  end: Handshaker["end"],
  negotiated: (version: string | undefined, sessionId: string | undefined) => Channel,
): Promise<HandshakeResult> {
  const params = { protocolVersion: LEGACY_VERSIONS[0], capabilities: {}, clientInfo: CLIENT_INFO };
  const reply = await sendOnce(first, buildRequest(first, "initialize", params), toRequestLimits(timeLimit));
  if (reply.kind !== "result") {
    end(first);
    return failedHandshake(reply, "initialize", first, timeLimit);
  }

  const { protocolVersion } = reply.result;
  const version = (first.router ? SSE_VERSIONS : LEGACY_VERSIONS).find((known) => known === protocolVersion);
  const channel = negotiated(version, reply.sessionId || undefined);
  if (version === undefined) {
    end(channel);
    return {
      ...asFailure(typeof protocolVersion === "string" ? NO_COMMON_VERSION : NOT_MCP),
      rejected: true,
    };
  }
  const method = "notifications/initialized";
  const accepted = await sendOnce(channel, buildPost(channel, { method }), toRequestLimits(timeLimit));
  if (accepted.kind === "result") return openedChannel(channel, reply.result);
  end(channel);
  return failedHandshake(accepted, method, channel, timeLimit);
}

function openLegacy(
  guard: NetworkGuard,
  endpoint: UpstreamEndpoint,
  timeLimit: TimeLimit,
  end: Handshaker["end"],
): Promise<HandshakeResult> {
  return initialize(createChannel(guard, endpoint), timeLimit, end, (version, sessionId) =>
    createChannel(guard, endpoint, version, sessionId),
  );
}

async function openSse(
  guard: NetworkGuard,
  endpoint: UpstreamEndpoint,
  timeLimit: TimeLimit,
  end: Handshaker["end"],
): Promise<OpenedChannel | UpstreamFailure> {
  const bytes = timeLimit.eventBytes ?? endpoint.limits.streamBytes;
  const first = createChannel(guard, endpoint);
  const problem = await openSseStream(first, { ...timeLimit, bytes });
  if (problem) return asFailure(problem);
  const attempt = await initialize(first, timeLimit, end, (version) => {
    const channel = Object.assign(createChannel(guard, endpoint, version), {
      url: first.url,
      router: first.router,
    });
    // The stream's handler still refers to `first`, so pass its notifications on to the new channel.
    first.onListChanged = () => channel.onListChanged?.();
    return channel;
  });
  return attempt.kind === "open" ? attempt : asFailure(attempt.problem);
}

/**
 * A handshake first tries the era that the server spoke last (modern, for an unknown server), and the other
 * era if the server rejects that one.
 */
export function createHandshaker(guard: NetworkGuard): Handshaker {
  const knownLegacy = new LRUCache<string, true>({ max: 10_000, ttl: LEGACY_TTL_MS });
  const ending = new Set<Promise<unknown>>();

  function end(channel: Channel): void {
    channel.router?.close("cut");
    if (channel.sessionId === undefined) return;
    const sent: Promise<unknown> = sendOneWay(channel, buildBodiless(channel, "DELETE")).then(() =>
      ending.delete(sent),
    );
    ending.add(sent);
  }

  async function open(
    endpoint: UpstreamEndpoint,
    timeLimit: TimeLimit,
  ): Promise<OpenedChannel | UpstreamFailure> {
    if (endpoint.problem) return asFailure(endpoint.problem);
    if (endpoint.transport === "sse") return openSse(guard, endpoint, timeLimit, end);
    const attempt = (legacy: boolean): Promise<HandshakeResult> =>
      legacy ? openLegacy(guard, endpoint, timeLimit, end) : openModern(guard, endpoint, timeLimit);
    const wasLegacy = knownLegacy.has(endpoint.key);
    const first = await attempt(wasLegacy);
    if (first.kind === "open") return first;
    if (!first.rejected) return asFailure(first.problem);

    const second = await attempt(!wasLegacy);
    if (second.kind === "problem") return asFailure((wasLegacy ? first : second).problem);
    if (wasLegacy) knownLegacy.delete(endpoint.key);
    else knownLegacy.set(endpoint.key, true);
    return second;
  }

  return { open, end, ended: () => Promise.all(ending) };
}
