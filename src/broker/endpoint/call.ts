import type { ServerResponse } from "node:http";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Progress } from "../../io/mcp/exchange.ts";
import { validTraceparent } from "../../io/mcp/traceparent.ts";
import type { Broker } from "../contract.ts";
import { NO_STORE, refusalReply } from "../result/reply.ts";
import type { Cancellations } from "./cancellations.ts";
import { acceptsEvents, alreadySent, eventOf, hasGone, startEvents } from "./events.ts";
import { invalidParams, invalidRequest, isRequestId, type Message } from "./message.ts";
import { checkParams } from "./params.ts";
import { projectResult } from "./projection.ts";
import {
  BAD_TOKEN,
  errorMessage,
  JSON_HEADERS,
  type Rejection,
  type RequestId,
  reject,
} from "./responses.ts";
import { readSourceState } from "./source-state.ts";
import { VERSION_2026 } from "./versions.ts";
import type { Visit } from "./visit.ts";

function relayProgress(outgoing: ServerResponse, progressToken: RequestId): (progress: Progress) => void {
  return ({ progress, total, message }) => {
    // Later progress supersedes earlier, so a client that is behind loses some rather than fill memory.
    if (outgoing.writableEnded || outgoing.destroyed || outgoing.writableNeedDrain) return;
    if (!outgoing.headersSent) startEvents(outgoing);
    const params: JsonObject = { progressToken, progress };
    if (total !== undefined) params.total = total;
    if (message !== undefined) params.message = message;
    outgoing.write(eventOf({ jsonrpc: "2.0", method: "notifications/progress", params }));
  };
}

function endEvents(outgoing: ServerResponse, message: JsonObject): Response {
  outgoing.end(eventOf(message));
  return alreadySent();
}

/** As JSON, unless progress has already begun a stream. */
export function sendResult(outgoing: ServerResponse, { id, version }: Message, result: JsonObject): Response {
  const message = { jsonrpc: "2.0", id: id ?? null, result: projectResult(result, version) };
  if (outgoing.headersSent) return endEvents(outgoing, message);
  return new Response(JSON.stringify(message), { headers: JSON_HEADERS });
}

export function sendRejection(outgoing: ServerResponse, rejection: Rejection, id?: RequestId): Response {
  return outgoing.headersSent ? endEvents(outgoing, errorMessage(rejection, id)) : reject(rejection, id);
}

/** The only way from a request to `broker.callTool`. */
export async function answerCall(
  broker: Broker,
  cancellations: Cancellations,
  visit: Visit,
  message: Message,
): Promise<Response> {
  const { incoming, outgoing, identity, connector } = visit;
  const { id, meta, version } = message;
  const { name, arguments: args = {} } = message.params;
  const { progressToken } = meta;
  if (id === undefined) return reject(invalidRequest("A tools/call needs an id."));
  if (typeof name !== "string") return reject(invalidParams("params.name must be a string."), id);
  if (!isJsonObject(args)) return reject(invalidParams("params.arguments must be an object."), id);
  if (progressToken !== undefined && !isRequestId(progressToken)) {
    return reject(invalidParams("progressToken must be an integer or a short string."), id);
  }
  const sourceState = readSourceState(incoming.headers);
  if (sourceState && "status" in sourceState) return reject(sourceState, id);

  const wantsProgress = progressToken !== undefined && acceptsEvents(incoming);
  const ticket = version === VERSION_2026 ? undefined : cancellations.track(visit, id);
  try {
    const required = version === VERSION_2026;
    const disagreement = message.mismatch ?? (await checkParams(broker, visit, { name, args, required }));
    if (disagreement === "no-store") return sendResult(outgoing, message, refusalReply(NO_STORE, undefined));
    if (disagreement === BAD_TOKEN) return reject(disagreement, id);
    const result = await broker.callTool({
      identity,
      connector,
      name,
      arguments: args,
      sourceState,
      refusal: disagreement && { code: "invalid_arguments", message: disagreement.message },
      traceparent: validTraceparent(meta.traceparent) ?? validTraceparent(incoming.headers.traceparent),
      onProgress: wantsProgress ? relayProgress(outgoing, progressToken) : undefined,
      isCancelled: () => ticket?.cancelled === true || hasGone(incoming),
    });
    if (result === undefined) return sendRejection(outgoing, BAD_TOKEN, id);
    // Its receipt is written. The protocol wants an error for it, on which a client may correct its headers.
    return disagreement ? reject(disagreement, id) : sendResult(outgoing, message, result);
  } finally {
    ticket?.release();
  }
}
