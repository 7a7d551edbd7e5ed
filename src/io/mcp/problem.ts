// Describes failures for an operator. Nothing that the server wrote is quoted, since it could hold a secret:
// only an HTTP status, a JSON-RPC error code, the name of a system error, or scopes that have been checked.
import { codeOf, Fault } from "../../core/fault.ts";
import { LEGACY_VERSIONS, MODERN_VERSION } from "./channel.ts";
import type { UpstreamFailure, UpstreamProblem } from "./exchange.ts";
import { type FailedReply, UNSUPPORTED_VERSION } from "./reply.ts";

export function unreachableProblem(message: string, hint: string): UpstreamProblem {
  return { code: "upstream_unreachable", message, hint };
}

export function refusedProblem(message: string, hint: string): UpstreamProblem {
  return { code: "upstream_refused", message, hint };
}

export function asFailure(problem: UpstreamProblem): UpstreamFailure {
  return { kind: "problem", problem };
}

const CHECK_URL =
  "Check that the Connector's URL is the server's Streamable HTTP endpoint, which often ends in /mcp. An older server's /sse needs the SSE transport (`transport: sse`), and no other does.";
const CHECK_SERVER = "Check that the server is running and healthy, then try again.";

export const NOT_MCP = unreachableProblem("The answer was not that of an MCP server.", CHECK_URL);
export const EVENT_TOO_LARGE = refusedProblem(
  "An event of the server's handshake is over the limit `streamBytes`.",
  "Check the server, or raise `limits.streamBytes` in the Connector.",
);
export const SHUTTING_DOWN = unreachableProblem(
  "toolgrant stopped before the server answered.",
  "Try again.",
);
export const NO_COMMON_VERSION = refusedProblem(
  "The server speaks no version of MCP that toolgrant does.",
  `It must support one of ${[MODERN_VERSION, ...LEGACY_VERSIONS].join(", ")}.`,
);

function tlsProblem(code: string, host: string): UpstreamProblem {
  const subject = `The TLS certificate of ${host}`;
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return unreachableProblem(
      `${subject} is for another name.`,
      "Use a name that the certificate lists in the Connector's URL.",
    );
  if (code === "CERT_HAS_EXPIRED" || code === "CERT_NOT_YET_VALID")
    return unreachableProblem(
      `${subject} is out of date (${code}).`,
      "Renew it, or correct this machine's clock.",
    );
  if (code.startsWith("ERR_SSL") || code === "EPROTO")
    return unreachableProblem(
      `The TLS handshake with ${host} failed (${code}).`,
      "Check that this port serves HTTPS.",
    );
  const hint =
    "If a private CA signed it, set NODE_EXTRA_CA_CERTS to that CA's PEM file where toolgrant runs.";
  return unreachableProblem(`${subject} is not trusted (${code}).`, hint);
}

/** Why no connection was made. If `error` is undefined, connecting timed out. */
export function connectionProblem(error: Error | undefined, { host, hostname }: URL): UpstreamProblem {
  if (error instanceof Fault) return unreachableProblem(error.message, error.hint);
  const code = error ? (codeOf(error) ?? "unknown error") : "ETIMEDOUT";
  switch (code) {
    case "ENOTFOUND":
    case "EAI_AGAIN":
    case "EAI_FAIL":
      return unreachableProblem(
        `DNS has no address for ${hostname} (${code}).`,
        "Check the host name in the Connector's URL.",
      );
    case "ECONNREFUSED":
      return unreachableProblem(
        `${host} refused the connection.`,
        "Check that the server is running on that port.",
      );
    case "ETIMEDOUT":
    case "UND_ERR_CONNECT_TIMEOUT":
      return unreachableProblem(
        `Connecting to ${host} timed out.`,
        "Check the server, and any firewall before it.",
      );
    case "UND_ERR_INVALID_ARG":
    case "UND_ERR_NOT_SUPPORTED":
      return unreachableProblem(
        "A header of this Connector cannot be sent.",
        "Check its headers and its authentication.",
      );
    case "ABORT_ERR":
    case "UND_ERR_DESTROYED":
      return SHUTTING_DOWN;
    default:
      if (/CERT|SSL|TLS|^UNABLE_TO|^INVALID_(CA|PURPOSE)|^EPROTO$/.test(code)) return tlsProblem(code, host);
      return unreachableProblem(`No connection to ${host} could be made (${code}).`, CHECK_SERVER);
  }
}

export function scopeProblem(status: number, scopes: readonly string[]): UpstreamProblem {
  const named =
    scopes.length > 0 ? `It asks for the scopes "${scopes.join(" ")}".` : "It does not say which.";
  return refusedProblem(
    `The server answered HTTP ${status}: the credential lacks a scope (insufficient_scope). ${named}`,
    "With OAuth, give the Connector all the scopes that it needs (`auth.scopes`), and if it has a login, run `toolgrant login` again. Otherwise use a token that has them.",
  );
}

function statusProblem(status: number): UpstreamProblem {
  const message = `The server answered HTTP ${status}.`;
  if (status < 400)
    return refusedProblem(
      `The server answered HTTP ${status}, a redirect, and redirects are not followed.`,
      "Put the final address in the Connector's URL. Often it differs only by a slash at the end.",
    );
  if (status === 401)
    return refusedProblem(message, "Check the Connector's authentication, and that its secret is current.");
  if (status === 403)
    return refusedProblem(
      message,
      "Check the credential's permissions, and that the server accepts this host name.",
    );
  if (status === 429) return refusedProblem(message, "The server is limiting requests. Try again later.");
  if (status >= 500 || status === 408) return unreachableProblem(message, CHECK_SERVER);
  return refusedProblem(message, CHECK_URL);
}

/** What to report if the request exceeded its time limit, or its size limit. */
interface LimitProblems {
  time: UpstreamProblem;
  bytes: UpstreamProblem;
}

export function replyProblem(
  reply: FailedReply,
  { method, url }: { method: string; url: URL },
  limits: LimitProblems,
): UpstreamProblem {
  if (reply.kind === "unsent") return reply.error ? connectionProblem(reply.error, url) : limits.time;
  if (reply.kind === "http-error")
    return reply.missingScopes
      ? scopeProblem(reply.status, reply.missingScopes)
      : statusProblem(reply.status);
  if (reply.kind === "rpc-error") {
    if (reply.code === UNSUPPORTED_VERSION) return NO_COMMON_VERSION;
    const hint =
      reply.code === -32601 ? "Check that this is an MCP server with tools." : "Check the server's log.";
    return refusedProblem(`The server answered ${method} with JSON-RPC error ${reply.code}.`, hint);
  }
  switch (reply.cause) {
    case "silenceTime":
    case "callTime":
      return limits.time;
    case "streamBytes":
      return limits.bytes;
    case "malformed":
      return NOT_MCP;
    case "cut":
      return unreachableProblem(
        `The connection ended before the server had answered ${method}.`,
        CHECK_SERVER,
      );
    case "requestsPerCall":
      return unreachableProblem(`The server needed too many requests to answer ${method}.`, CHECK_SERVER);
  }
}
