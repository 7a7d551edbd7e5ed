import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Exchange } from "./exchange.ts";

export type Loss = Extract<Exchange, { kind: "lost" }>["cause"];

/** How one request ended. `disowned`: the server does not know the session or version that it named. */
export type Reply =
  | { kind: "result"; result: JsonObject; bytes: number; sessionId: string | undefined }
  | { kind: "rpc-error"; code: number }
  | { kind: "http-error"; status: number; disowned: boolean }
  /** With no `error`, time ran out before there was a connection. */
  | { kind: "unsent"; error: Error | undefined }
  | { kind: "lost"; cause: Loss };

export const UNSUPPORTED_VERSION = -32022;

/** The words of the SDKs and their examples. They pass for proof that nothing ran, so the list is narrow. */
const DISOWNING =
  /no valid session|(invalid|unknown|missing) session|session not found|server not initialized|unsupported protocol version/i;
/** The codes that come with those words. Under another code, they may be about a tool's arguments. */
const TRANSPORT_CODES = [-32000, -32001, -32600];

export function errorCodeOf(message: JsonObject): number | undefined {
  const code = isJsonObject(message.error) ? message.error.code : undefined;
  return typeof code === "number" && Number.isInteger(code) && !("result" in message) ? code : undefined;
}

/** An HTTP 400 may be the server's answer to the request, or its way to say that the session is gone. */
export function badRequest(text: string, value: unknown, id: number | undefined, inSession: boolean): Reply {
  const code = isJsonObject(value) && value.id === id ? errorCodeOf(value) : undefined;
  const disowned = DISOWNING.test(text);
  if (code === undefined || (inSession && disowned && TRANSPORT_CODES.includes(code)))
    return { kind: "http-error", status: 400, disowned };
  return { kind: "rpc-error", code };
}
