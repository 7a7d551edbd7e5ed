// Reads one JSON-RPC message from a request's body and headers, and checks that the two agree.
import type { IncomingHttpHeaders } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import type { SourceState } from "../../control/audit/receipt-format.ts";
import type { Actor } from "../../control/identity/actor.ts";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { type HttpRejection, type RequestId, RPC_CODES } from "./responses.ts";
import { checkVersion, DEFAULT_VERSION, VERSION_2026 } from "./versions.ts";

/** One HTTP request of an authenticated caller. */
export interface RequestContext extends HttpBindings {
  identity: Actor;
  /** Set for a request to `/mcp/<connector>`. */
  connector: string | undefined;
  /** The caller's IP address. */
  address: string | undefined;
}

/** One JSON-RPC request or notification. */
export interface RpcMessage {
  /** Undefined for a notification. */
  id: RequestId | undefined;
  method: string;
  params: JsonObject;
  meta: JsonObject;
  version: string;
  /**
   * Set for a `tools/call` whose headers disagree with its body, since that refusal needs a receipt. Any other
   * such message is rejected by `readMessage`.
   */
  mismatch?: HttpRejection;
}

/** Ids and progress tokens are bounded because they are kept, and sent back, for as long as a stream lasts. */
const MAX_ID_LENGTH = 1_024;

export function isRequestId(value: Json | undefined): value is RequestId {
  return typeof value === "string" ? value.length <= MAX_ID_LENGTH : Number.isSafeInteger(value);
}

export function requestIdOf(body: Json): RequestId | undefined {
  return isJsonObject(body) && isRequestId(body.id) ? body.id : undefined;
}

export function invalidRequest(message: string): HttpRejection {
  return { status: 400, code: RPC_CODES.invalidRequest, message };
}

export function invalidParams(message: string): HttpRejection {
  return { status: 400, code: RPC_CODES.invalidParams, message };
}

export function headerRejection(header: string): HttpRejection {
  const message = `The ${header} header is missing, or differs from the body.`;
  return { status: 400, code: RPC_CODES.headerMismatch, message };
}

/** Whether a header has this text. Text that a header cannot carry arrives encoded as `=?base64?…?=`. */
export function headerMatches(header: string | string[], text: string): boolean {
  const encoded = typeof header === "string" && header.startsWith("=?base64?") && header.endsWith("?=");
  return header === (encoded ? `=?base64?${Buffer.from(text).toString("base64")}?=` : text);
}

/** A gateway in front may have authorised the request by these headers, so they must agree with the body. */
function checkRoutingHeaders(message: RpcMessage, headers: IncomingHttpHeaders): HttpRejection | undefined {
  const required = message.version === VERSION_2026 && message.id !== undefined;
  const { "mcp-method": method, "mcp-name": name } = headers;
  if (method === undefined ? required : method !== message.method) return headerRejection("Mcp-Method");
  const called = message.params.name;
  if (message.method !== "tools/call" || typeof called !== "string") return undefined;
  return (name === undefined ? required : !headerMatches(name, called))
    ? headerRejection("Mcp-Name")
    : undefined;
}

function checkEnvelope({ id, meta, version }: RpcMessage): HttpRejection | undefined {
  const claimed = meta[PROTOCOL_VERSION_META_KEY];
  if (claimed !== undefined && claimed !== version) return headerRejection("MCP-Protocol-Version");
  const needsEnvelope = version === VERSION_2026 && id !== undefined;
  if (needsEnvelope && (claimed === undefined || !isJsonObject(meta[CLIENT_CAPABILITIES_META_KEY]))) {
    const keys = `${PROTOCOL_VERSION_META_KEY} and ${CLIENT_CAPABILITIES_META_KEY}`;
    return invalidParams(`In ${VERSION_2026}, params._meta must have ${keys}.`);
  }
  return undefined;
}

export function protocolVersionOf(headers: IncomingHttpHeaders): string {
  return String(headers["mcp-protocol-version"] ?? DEFAULT_VERSION);
}

/** Deep enough for `params._meta`, the capabilities in it, and their own fields. */
const PROTOCOL_FIELD_DEPTH = 5;

/**
 * Clients in many languages write `null` for a field that is absent. A tool's `arguments` are left as they are,
 * since there null is a value.
 */
export function withoutNulls(value: Json, depth = PROTOCOL_FIELD_DEPTH): Json {
  if (depth === 0) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, inner]) => inner !== null)
      .map(([key, inner]) => [key, key === "arguments" ? inner : withoutNulls(inner, depth - 1)]),
  );
}

export function readMessage(body: Json, headers: IncomingHttpHeaders): RpcMessage | HttpRejection {
  if (Array.isArray(body)) return invalidRequest("Batches are not supported. Send one message a request.");
  if (!isJsonObject(body) || body.jsonrpc !== "2.0" || typeof body.method !== "string") {
    return invalidRequest("The body is not a JSON-RPC 2.0 request or notification.");
  }
  const { method } = body;
  const id = body.id === null && method.startsWith("notifications/") ? undefined : body.id;
  const params = withoutNulls(body.params ?? {});
  if (id !== undefined && !isRequestId(id)) {
    return invalidRequest(`An id must be a safe integer, or a string of up to ${MAX_ID_LENGTH} characters.`);
  }
  if (!isJsonObject(params)) return invalidParams("params must be an object.");
  const { _meta: meta = {} } = params;
  if (!isJsonObject(meta)) return invalidParams("params._meta must be an object.");

  // `initialize` negotiates the version in its body, so the version header is ignored for it.
  const handshake = method === "initialize" && meta[PROTOCOL_VERSION_META_KEY] === undefined;
  const message = {
    id,
    method,
    params,
    meta,
    version: handshake ? DEFAULT_VERSION : protocolVersionOf(headers),
  };
  const rejection =
    checkEnvelope(message) ?? checkVersion(message.version) ?? checkRoutingHeaders(message, headers);
  const isMismatchedCall = method === "tools/call" && rejection?.code === RPC_CODES.headerMismatch;
  return isMismatchedCall ? { ...message, mismatch: rejection } : (rejection ?? message);
}

const GIT_ID = "([0-9a-f]{64}|[0-9a-f]{40})";
const SOURCE_STATE = new RegExp(`^base=${GIT_ID}; ?head=${GIT_ID}; ?tree=${GIT_ID}$`);

const BAD_SOURCE_STATE = invalidRequest(
  "Toolgrant-Source-State must be base=SHA; head=SHA; tree=SHA, with whole git ids.",
);

/** The commits and the tree that the caller says it has checked out, from the Toolgrant-Source-State header. */
export function readSourceState(headers: IncomingHttpHeaders): SourceState | HttpRejection | undefined {
  const header = headers["toolgrant-source-state"];
  if (header === undefined) return undefined;
  const [, base, head, tree] = SOURCE_STATE.exec(String(header)) ?? [];
  return base && head && tree ? { base, head, tree } : BAD_SOURCE_STATE;
}
