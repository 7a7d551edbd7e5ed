// Handles `tools/call` directly. The MCP SDK answers only the other methods (sdk.ts).

import type { ServerResponse } from "node:http";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { CallProgress } from "../../io/mcp/exchange.ts";
import { readTraceContext } from "../../io/traces/context.ts";
import { refusalReply, STORE_UNAVAILABLE } from "../result/reply.ts";
import type { Broker } from "../types.ts";
import type { Cancellations } from "./cancellations.ts";
import { clientName } from "./client-name.ts";
import {
  acceptsEventStream,
  alreadySent,
  formatEvent,
  hasDisconnected,
  startEventStream,
} from "./event-stream.ts";
import {
  invalidParams,
  invalidRequest,
  isRequestId,
  type RequestContext,
  type RpcMessage,
  readSourceState,
} from "./message.ts";
import { checkParamHeaders } from "./param-headers.ts";
import { projectResult } from "./projection.ts";
import {
  BAD_TOKEN,
  type HttpRejection,
  JSON_HEADERS,
  type RequestId,
  rejectionResponse,
  rpcErrorMessage,
} from "./responses.ts";
import { VERSION_2026 } from "./versions.ts";

function relayProgress(outgoing: ServerResponse, progressToken: RequestId): (progress: CallProgress) => void {
  return ({ progress, total, message }) => {
    // Later progress supersedes earlier progress, so for a client that reads slowly it is dropped and not
    // buffered.
    if (outgoing.writableEnded || outgoing.destroyed || outgoing.writableNeedDrain) return;
    if (!outgoing.headersSent) startEventStream(outgoing);
    const params: JsonObject = { progressToken, progress };
    if (total !== undefined) params.total = total;
    if (message !== undefined) params.message = message;
    outgoing.write(formatEvent({ jsonrpc: "2.0", method: "notifications/progress", params }));
  };
}

function endEventStream(outgoing: ServerResponse, message: JsonObject): Response {
  outgoing.end(formatEvent(message));
  return alreadySent();
}

/** Sends the result as JSON, or as the last event if progress has already started an event stream. */
export function sendResult(
  outgoing: ServerResponse,
  { id, version }: RpcMessage,
  result: JsonObject,
): Response {
  const message = { jsonrpc: "2.0", id: id ?? null, result: projectResult(result, version) };
  if (outgoing.headersSent) return endEventStream(outgoing, message);
  return new Response(stringifyJson(message), { headers: JSON_HEADERS });
}

export function sendRejection(outgoing: ServerResponse, rejection: HttpRejection, id?: RequestId): Response {
  return outgoing.headersSent
    ? endEventStream(outgoing, rpcErrorMessage(rejection, id))
    : rejectionResponse(rejection, id);
}

/** The only path from an MCP request to `broker.callTool`. */
export async function handleToolsCall(
  broker: Broker,
  cancellations: Cancellations,
  context: RequestContext,
  message: RpcMessage,
): Promise<Response> {
  const { incoming, outgoing, identity, connector, address } = context;
  const { id, meta, version } = message;
  const { name, arguments: args = {} } = message.params;
  const { progressToken } = meta;
  if (id === undefined) return rejectionResponse(invalidRequest("A tools/call needs an id."));
  if (typeof name !== "string") return rejectionResponse(invalidParams("params.name must be a string."), id);
  if (!isJsonObject(args)) return rejectionResponse(invalidParams("params.arguments must be an object."), id);
  if (progressToken !== undefined && !isRequestId(progressToken)) {
    return rejectionResponse(invalidParams("progressToken must be an integer or a short string."), id);
  }
  const sourceState = readSourceState(incoming.headers);
  if (sourceState && "status" in sourceState) return rejectionResponse(sourceState, id);

  const httpTrace = readTraceContext(incoming.headers);
  const trace = readTraceContext(meta) ?? httpTrace;
  const otherTrace = httpTrace?.traceparent === trace?.traceparent ? undefined : httpTrace;
  const wantsProgress = progressToken !== undefined && acceptsEventStream(incoming);
  const tracked = version === VERSION_2026 ? undefined : cancellations.track(context, id);
  try {
    const required = version === VERSION_2026;
    const headerMismatch =
      message.mismatch ?? (await checkParamHeaders(broker, context, { name, args, required }));
    if (headerMismatch === "no-store")
      return sendResult(outgoing, message, refusalReply(STORE_UNAVAILABLE, undefined));
    if (headerMismatch === BAD_TOKEN) return rejectionResponse(headerMismatch, id);
    const result = await broker.callTool({
      identity,
      connector,
      name,
      arguments: args,
      sourceState,
      refusal: headerMismatch && { code: "invalid_arguments", message: headerMismatch.message },
      client: clientName(context, meta),
      address,
      trace,
      request: { id, version, otherTrace },
      onProgress: wantsProgress ? relayProgress(outgoing, progressToken) : undefined,
      isCancelled: () => tracked?.cancelled === true || hasDisconnected(incoming),
    });
    if (result === undefined) return sendRejection(outgoing, BAD_TOKEN, id);
    // A header mismatch now has its receipt. The protocol requires a JSON-RPC error for it, and not a tool
    // result, so that the client can correct its headers.
    return headerMismatch ? rejectionResponse(headerMismatch, id) : sendResult(outgoing, message, result);
  } finally {
    tracked?.release();
  }
}
