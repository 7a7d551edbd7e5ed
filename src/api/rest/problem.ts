import { STATUS_CODES } from "node:http";
import { Fault, isStoreOutage } from "../../core/fault.ts";
import type { Log } from "../../io/log.ts";

const CODES_BY_STATUS = {
  400: ["invalid_input"],
  401: ["unauthorized"],
  403: ["forbidden"],
  404: ["not_found"],
  405: ["method_not_allowed"],
  413: ["too_large"],
  415: ["unsupported_media_type"],
  422: ["invalid_config"],
  429: ["rate_limited", "overloaded"],
  500: ["internal", "invalid_setting", "keyring_unavailable", "store_damaged"],
  502: [
    "fetch_failed",
    "git_failed",
    "push_failed",
    "upstream_refused",
    "upstream_unreachable",
    "provider_failed",
    "model_failed",
    "sink_refused",
  ],
  503: ["store_unavailable"],
};

const STATUSES = new Map(
  Object.entries(CODES_BY_STATUS).flatMap(([status, codes]) => codes.map((code) => [code, Number(status)])),
);

/** Any code that is not listed means that the request conflicts with the current state. */
const CONFLICT = 409;

const HEADERS_BY_STATUS: Record<number, Record<string, string>> = {
  401: { "www-authenticate": 'Bearer realm="toolgrant"' },
  503: { "retry-after": "5" },
};

export interface ProblemDetails {
  type: "about:blank";
  title: string;
  status: number;
  detail: string;
  code: string;
  hint: string;
}

function publicFault(error: unknown): Fault {
  // An outage can occur before authentication, and its message names the database, so it is replaced.
  if (isStoreOutage(error))
    return new Fault("store_unavailable", "The server cannot reach its database.", "Try again later.");
  if (!(error instanceof Fault))
    return new Fault("internal", "Internal error.", "The server's log says more.");
  return error;
}

/** What a client is told of an error, as RFC 9457 problem details. An error with a 5xx status is also logged. */
export function toProblemDetails(error: unknown, log: Log): ProblemDetails {
  const { code, message, hint } = publicFault(error);
  const status = STATUSES.get(code) ?? CONFLICT;
  if (status >= 500) log.error({ error }, "An API request failed.");
  return { type: "about:blank", title: STATUS_CODES[status] ?? "", status, detail: message, code, hint };
}

export function problemResponse(error: unknown, log: Log, headers: Record<string, string> = {}): Response {
  const problem = toProblemDetails(error, log);
  return new Response(JSON.stringify(problem), {
    status: problem.status,
    headers: {
      "content-type": "application/problem+json",
      "cache-control": "no-store",
      ...HEADERS_BY_STATUS[problem.status],
      ...headers,
    },
  });
}
