import type { JsonObject } from "../../core/json.ts";

export type RequestId = string | number;

/** Why a request is rejected at the protocol level: an HTTP status and a JSON-RPC error. */
export interface HttpRejection {
  status: number;
  code: number;
  message: string;
  data?: JsonObject;
  headers?: Record<string, string>;
}

export const RPC_CODES = {
  parseError: -32700,
  invalidRequest: -32600,
  invalidParams: -32602,
  internalError: -32603,
  serverError: -32000,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
} as const;

/** A rejection for which JSON-RPC has no code of its own. */
export function httpRejection(
  status: number,
  message: string,
  headers?: Record<string, string>,
): HttpRejection {
  return { status, code: RPC_CODES.serverError, message, headers };
}

export const NO_TOKEN = httpRejection(
  401,
  "Send an API key or a JWT in the header Authorization: Bearer TOKEN.",
  {
    "www-authenticate": 'Bearer realm="toolgrant"',
  },
);
export const BAD_TOKEN = httpRejection(401, "The token is unknown, expired or revoked.", {
  "www-authenticate": 'Bearer realm="toolgrant", error="invalid_token"',
});
export const STORE_DOWN = httpRejection(503, "The broker cannot reach its database. Try again later.", {
  "retry-after": "5",
});
export const INTERNAL_ERROR: HttpRejection = {
  status: 500,
  code: RPC_CODES.internalError,
  message: "Internal error.",
};

/** A response depends on the caller's token, so no cache may keep it for another caller. */
export const JSON_HEADERS = { "content-type": "application/json", "cache-control": "no-store" };

export function rpcErrorMessage(
  { code, message, data }: HttpRejection,
  id: RequestId | undefined,
): JsonObject {
  return { jsonrpc: "2.0", id: id ?? null, error: { code, message, ...(data && { data }) } };
}

export function rejectionResponse(rejection: HttpRejection, id?: RequestId): Response {
  const { status, headers } = rejection;
  return new Response(JSON.stringify(rpcErrorMessage(rejection, id)), {
    status,
    headers: { ...JSON_HEADERS, ...headers },
  });
}
