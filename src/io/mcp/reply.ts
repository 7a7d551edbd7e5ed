import type { IncomingHttpHeaders } from "node:http";
import { type JsonObject, objectOrEmpty } from "../../core/json.ts";
import { requestNumber } from "./body.ts";
import type { Channel } from "./channel.ts";
import type { LossCause } from "./exchange.ts";
import { missingScopes } from "./missing-scopes.ts";

export interface HttpErrorReply {
  kind: "http-error";
  status: number;
  /** The server does not know the session or the protocol version that the request named. */
  sessionUnknown: boolean;
  text?: string | undefined;
  missingScopes?: string[] | undefined;
}

/** How one request ended. `Exchange` describes `text`, `unsent` and `lost`. */
export type UpstreamReply =
  | { kind: "result"; result: JsonObject; bytes: number; sessionId: string | undefined }
  | { kind: "rpc-error"; code: number; text?: string | undefined }
  | HttpErrorReply
  /** If `error` is undefined, time ran out before there was a connection. */
  | { kind: "unsent"; error: Error | undefined }
  | { kind: "lost"; cause: LossCause; text?: string | undefined };

export type FailedReply = Exclude<UpstreamReply, { kind: "result" }>;

export const UNSUPPORTED_VERSION = -32022;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;

/**
 * What servers say when they do not know a session. With one of `SESSION_STATUSES`, a match is taken as proof
 * that the tool did not run, so keep both lists narrow. A session that is disowned in any other way is found
 * before its next call (pooled-channel.ts).
 */
const UNKNOWN_SESSION_TEXT =
  /(no (valid|active)|invalid|unknown|missing|expired) session|session (id )?(not found|(has )?expired|(has been )?terminated|does not exist)|server not initialized|unsupported protocol version/i;
const SESSION_STATUSES = [400, 401, 403, 404, 410];
/**
 * The JSON-RPC codes that come with those texts. With any other code, the same words may be about a tool's
 * arguments.
 */
const TRANSPORT_CODES = [-32000, -32001, -32600];
/** Refusals of the credential often quote it, and their text is of no use to a model. */
const AUTH_STATUSES = [401, 403, 407];

/** Undefined unless the message is a JSON-RPC error. Some servers write `null` for the absent `result`. */
export function readRpcError({
  error,
  result,
}: JsonObject): Extract<UpstreamReply, { kind: "rpc-error" }> | undefined {
  const { code, message, data } = objectOrEmpty(error);
  if (typeof code !== "number" || !Number.isInteger(code) || (result ?? null) !== null) return undefined;
  const text = [message, data].filter((part) => typeof part === "string" && part !== "").join(": ");
  return { kind: "rpc-error", code, text };
}

/** What an error status and its headers say, before the body is read. */
export function statusReply(channel: Channel, status: number, headers: IncomingHttpHeaders): HttpErrorReply {
  return {
    kind: "http-error",
    status,
    sessionUnknown: status === 404,
    missingScopes: missingScopes(headers, channel.readSecret()),
  };
}

/**
 * Classifies an error status by its body. It may hold the server's JSON-RPC error for this request, or be the
 * server's way of saying that the session is gone.
 */
export function classifyErrorBody(
  reply: HttpErrorReply,
  body: { text: string; value: unknown },
  id: number | undefined,
  inSession: boolean,
): UpstreamReply {
  const { status } = reply;
  const message = objectOrEmpty(body.value);
  const error = readRpcError(message);
  const ours = id !== undefined && requestNumber(message.id) === id ? error : undefined;
  const isAboutSession = !ours || (inSession && TRANSPORT_CODES.includes(ours.code));
  if (SESSION_STATUSES.includes(status) && isAboutSession && UNKNOWN_SESSION_TEXT.test(body.text))
    return { ...reply, sessionUnknown: true };
  if (status === 400 && ours) return ours;
  if (AUTH_STATUSES.includes(status)) return reply;
  // A 404 that answers this very request, and names no session, may be the tool's own "not found".
  const mayBeFromTool = inSession && ours !== undefined && !/session/i.test(body.text);
  return { ...reply, sessionUnknown: reply.sessionUnknown && !mayBeFromTool, text: error?.text };
}
