import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Exchange } from "./exchange.ts";

export type LossCause = Extract<Exchange, { kind: "lost" }>["cause"];

/**
 * How one request ended. `sessionUnknown` means that the server does not know the session or the protocol
 * version that the request named. `Exchange` describes `unsent` and `lost`.
 */
export type UpstreamReply =
  | { kind: "result"; result: JsonObject; bytes: number; sessionId: string | undefined }
  | { kind: "rpc-error"; code: number }
  | { kind: "http-error"; status: number; sessionUnknown: boolean }
  /** If `error` is undefined, time ran out before there was a connection. */
  | { kind: "unsent"; error: Error | undefined }
  | { kind: "lost"; cause: LossCause };

export type FailedReply = Exclude<UpstreamReply, { kind: "result" }>;

export const UNSUPPORTED_VERSION = -32022;

/**
 * What the SDKs and their examples say when they do not know a session. A match is taken as proof that the
 * tool did not run, so keep this list narrow.
 */
const UNKNOWN_SESSION_TEXT =
  /no valid session|(invalid|unknown|missing) session|session not found|server not initialized|unsupported protocol version/i;
/**
 * The JSON-RPC codes that come with those texts. With any other code, the same words may be about a tool's
 * arguments.
 */
const TRANSPORT_CODES = [-32000, -32001, -32600];

export function rpcErrorCode(message: JsonObject): number | undefined {
  const code = isJsonObject(message.error) ? message.error.code : undefined;
  return typeof code === "number" && Number.isInteger(code) && !("result" in message) ? code : undefined;
}

/**
 * Classifies an HTTP 400 by its body. It may be the server's JSON-RPC error for this request, or the server's
 * way of saying that the session is gone.
 */
export function classifyBadRequest(
  text: string,
  value: unknown,
  id: number | undefined,
  inSession: boolean,
): UpstreamReply {
  const code = isJsonObject(value) && value.id === id ? rpcErrorCode(value) : undefined;
  const sessionUnknown = UNKNOWN_SESSION_TEXT.test(text);
  if (code === undefined || (inSession && sessionUnknown && TRANSPORT_CODES.includes(code)))
    return { kind: "http-error", status: 400, sessionUnknown };
  return { kind: "rpc-error", code };
}
