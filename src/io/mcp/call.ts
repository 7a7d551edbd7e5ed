// Sends `tools/call`, at most once. A tool may write, and after most failures nobody can tell whether it ran,
// so a failure is reported to the caller and never retried. Each layer keeps to that:
// - `callOnce` has no loop. If the server has lost the session, this call fails and the next opens a new one.
// - request.ts sends one POST. It resumes a broken response stream with a GET, which carries no call.
// - A 401 only marks the OAuth token for renewal (channel.ts).
// - The network guard follows no redirect, and stops undici from resending on another socket
//   (http/transfer.ts).
import { ExactNumber, toNearest } from "../../core/exact-number.ts";
import type { JsonObject } from "../../core/json.ts";
import type { TraceContext } from "../traces/context.ts";
import { describeClientSpan } from "./call-span.ts";
import { buildPost, buildRequest, type Channel, isStateful, type OutboundMessage } from "./channel.ts";
import type { UpstreamEndpoint } from "./endpoint.ts";
import type { CallProgress, Exchange, OutboundCall } from "./exchange.ts";
import { sendOneWay } from "./one-way.ts";
import { connectionProblem, scopeProblem } from "./problem.ts";
import { UNSUPPORTED_VERSION, type UpstreamReply } from "./reply.ts";
import { sendOnce } from "./request.ts";
import { routingHeaders } from "./routing-headers.ts";

/**
 * JSON-RPC errors with which a server asks for input: it needs a client capability that toolgrant does not
 * offer (MCP 2026), or a person must open a URL (MCP 2025-11-25).
 */
const INPUT_REQUIRED_CODES = [-32021, -32042];

function traceFields(trace: TraceContext | undefined): JsonObject {
  if (trace === undefined) return {};
  const { traceparent, tracestate } = trace;
  return tracestate ? { traceparent, tracestate } : { traceparent };
}

function buildCallRequest(
  channel: Channel,
  call: OutboundCall,
  trace: TraceContext | undefined,
): OutboundMessage {
  const { name } = call;
  const params = { name, arguments: call.arguments };
  const request = buildRequest(channel, "tools/call", params, traceFields(trace));
  if (trace) request.headers.push("traceparent", trace.traceparent);
  if (trace?.tracestate) request.headers.push("tracestate", trace.tracestate);
  if (channel.modern) request.headers = request.headers.concat(routingHeaders(call));
  return request;
}

function relayProgress(params: JsonObject, call: OutboundCall): void {
  const [progress, total] = [params.progress, params.total].map((one) =>
    one instanceof ExactNumber ? toNearest(one) : one,
  );
  const { message } = params;
  if (typeof progress !== "number" || !call.onProgress) return;
  const relayed: CallProgress = { progress };
  if (typeof total === "number") relayed.total = total;
  if (typeof message === "string") relayed.message = message;
  try {
    call.onProgress(relayed);
  } catch {
    // A listener that throws, for instance because its client has disconnected, must not fail the call.
  }
}

/**
 * Whether the reply shows that this channel is no longer usable: the server has lost the session, or now
 * speaks another version of the protocol.
 */
function isOutdated(channel: Channel, reply: UpstreamReply): boolean {
  const inSession = isStateful(channel);
  if (reply.kind === "http-error") return reply.sessionUnknown || (!inSession && reply.status === 400);
  if (reply.kind !== "rpc-error") return false;
  // Without a session these generic errors count too: a wrong guess costs one handshake, and loses no state.
  return reply.code === UNSUPPORTED_VERSION || (!inSession && [-32000, -32600, -32601].includes(reply.code));
}

function toExchange(channel: Channel, reply: UpstreamReply): Exchange {
  if (reply.kind === "unsent")
    return { kind: "unsent", problem: connectionProblem(reply.error, channel.url) };
  if (reply.kind === "http-error")
    return {
      kind: "http-error",
      status: reply.status,
      sessionLost: reply.sessionUnknown && isStateful(channel),
      text: reply.text,
      problem: reply.missingScopes && scopeProblem(reply.status, reply.missingScopes),
    };
  if (reply.kind === "rpc-error" && INPUT_REQUIRED_CODES.includes(reply.code))
    return { kind: "input-required" };
  if (reply.kind !== "result") return reply;
  const resultType = reply.result.resultType ?? "complete";
  if (resultType === "complete") return { kind: "result", result: reply.result };
  return resultType === "input_required" ? { kind: "input-required" } : { kind: "lost", cause: "malformed" };
}

/**
 * The only function that sends `tools/call`. Calls `onOutdated` if the channel must not be used for further
 * calls.
 */
export async function callOnce(
  channel: Channel,
  { limits }: UpstreamEndpoint,
  call: OutboundCall,
  onOutdated: () => void,
): Promise<Exchange> {
  const span = call.span?.startClientSpan();
  const request = buildCallRequest(channel, call, span?.context ?? call.trace);
  const reply = await sendOnce(channel, request, {
    deadline: performance.now() + limits.callTime,
    silenceTime: limits.silenceTime,
    bytes: limits.streamBytes,
    onProgress: (params) => relayProgress(params, call),
  });
  if (isOutdated(channel, reply)) onOutdated();
  // In a session, closing the connection does not cancel the request, so the server must be told.
  if (reply.kind === "lost" && isStateful(channel) && !channel.router?.isClosed) {
    const params = { requestId: request.id ?? null };
    void sendOneWay(channel, buildPost(channel, { method: "notifications/cancelled", params }));
  }
  const exchange = toExchange(channel, reply);
  span?.end(() => describeClientSpan(channel, call.name, request.id, exchange));
  return exchange;
}
