import type { JsonObject } from "../../core/json.ts";
import { type Channel, isSession, type Outgoing, posted, requestOf } from "./channel.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Exchange, OutboundCall, Progress } from "./exchange.ts";
import { mirroredHeaders } from "./mirror.ts";
import { sendNotice } from "./notice.ts";
import { connectionProblem } from "./problem.ts";
import { type Reply, UNSUPPORTED_VERSION } from "./reply.ts";
import { ask } from "./request.ts";
import { validTraceparent } from "./traceparent.ts";

/** A capability that we do not offer is needed (2026), or a person must open a URL (2025-11-25). */
const ASKING_CODES = [-32021, -32042];

function callRequest(channel: Channel, call: OutboundCall): Outgoing {
  const { name } = call;
  const traceparent = validTraceparent(call.traceparent);
  const params = { name, arguments: call.arguments };
  const request = requestOf(channel, "tools/call", params, traceparent ? { traceparent } : {});
  if (traceparent) request.headers.push("traceparent", traceparent);
  if (channel.modern) request.headers = request.headers.concat(mirroredHeaders(call));
  return request;
}

function relayProgress({ progress, total, message }: JsonObject, call: OutboundCall): void {
  if (typeof progress !== "number" || !call.onProgress) return;
  const relayed: Progress = { progress };
  if (typeof total === "number") relayed.total = total;
  if (typeof message === "string") relayed.message = message;
  try {
    call.onProgress(relayed);
  } catch {
    // A listener that has gone must not cost the call its outcome.
  }
}

/** Whether the server has stopped accepting this channel: it lost the session, or now speaks another way. */
function isOutdated(channel: Channel, reply: Reply): boolean {
  const inSession = isSession(channel);
  if (reply.kind === "http-error") return reply.disowned || (!inSession && reply.status === 400);
  if (reply.kind !== "rpc-error") return false;
  // Without a session, a needless handshake loses nothing.
  return reply.code === UNSUPPORTED_VERSION || (!inSession && [-32000, -32600, -32601].includes(reply.code));
}

function exchangeOf(channel: Channel, reply: Reply): Exchange {
  if (reply.kind === "unsent")
    return { kind: "unsent", problem: connectionProblem(reply.error, channel.url) };
  if (reply.kind === "http-error")
    return { kind: "http-error", status: reply.status, sessionLost: reply.disowned && isSession(channel) };
  if (reply.kind === "rpc-error" && ASKING_CODES.includes(reply.code)) return { kind: "input-required" };
  if (reply.kind !== "result") return reply;
  const { resultType = "complete" } = reply.result;
  if (resultType === "complete") return { kind: "result", result: reply.result };
  return resultType === "input_required" ? { kind: "input-required" } : { kind: "lost", cause: "malformed" };
}

/** The one place that sends `tools/call`. It has no loop, and nothing below it repeats a POST. */
export async function callOnce(
  channel: Channel,
  { limits }: Endpoint,
  call: OutboundCall,
  onOutdated: () => void,
): Promise<Exchange> {
  const request = callRequest(channel, call);
  const reply = await ask(channel, request, {
    deadline: performance.now() + limits.callTime,
    silenceTime: limits.silenceTime,
    bytes: limits.streamBytes,
    onProgress: (params) => relayProgress(params, call),
  });
  if (isOutdated(channel, reply)) onOutdated();
  // Within a session, hanging up does not tell the server to stop.
  if (reply.kind === "lost" && isSession(channel) && !channel.inbox?.isClosed) {
    const params = { requestId: request.id ?? null };
    void sendNotice(channel, posted(channel, { method: "notifications/cancelled", params }));
  }
  return exchangeOf(channel, reply);
}
