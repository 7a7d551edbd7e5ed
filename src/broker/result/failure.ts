// Decides whether a call without a usable result failed or is unresolved, and what the model is told to do
// next.

import { type ConnectorLimits, FIXED_LIMITS } from "../../core/manifest/limits.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import type { Refusal, RefusalCode } from "../../core/policy/decision.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Exchange, LossCause } from "../../io/mcp/exchange.ts";

type Effect = ReviewedTool["effect"];

export interface CallFailure {
  outcome: "failed" | "unresolved";
  refusal: Refusal;
  /** What happened, for the operator. The only text from the upstream in it is the scopes that it asks for. */
  cause: string;
  /** What the operator can do about it. The receipt has it after the cause. */
  remedy?: string;
}

const RETRY = "You may try again.";
const RETRY_LATER = "You may try again later.";
const TELL_USER = "Trying again will not help: tell the user.";
const CHECK_ARGUMENTS = "Check the arguments before you try again.";
const CHECK_FIRST =
  "The call may have taken effect. Do not repeat it: check with a tool that only reads, or ask the user.";

/** HTTP statuses with which a server refuses a request before any tool runs, each with the advice for the model. */
const HARMLESS_STATUSES: ReadonlyMap<number, string> = new Map([
  [401, `It does not accept the connector's credential. ${TELL_USER}`],
  [403, `It does not permit this to the connector's credential. ${TELL_USER}`],
  [404, TELL_USER],
  [413, "Try again with smaller arguments."],
  [429, "Wait before you try again."],
]);

/** JSON-RPC errors that mean that no tool ran: parse error, invalid request, method not found, header mismatch. */
const HARMLESS_RPC_CODES: ReadonlySet<number> = new Set([-32700, -32600, -32601, -32020]);

function failed(code: RefusalCode, cause: string, advice: string): CallFailure {
  const message = `The call had no effect. ${cause} ${advice}`;
  return { outcome: "failed", refusal: { code, message }, cause };
}

function unresolved(code: RefusalCode, cause: string, effect: Effect, adviceIfRead: string): CallFailure {
  const advice = effect === "read" ? `This tool only reads. ${adviceIfRead}` : CHECK_FIRST;
  return { outcome: "unresolved", refusal: { code, message: `${cause} ${advice}` }, cause };
}

/** The tool ran, and what it returned cannot be passed on. */
export function resultRejected(reason: string, effect: Effect, advice: string = TELL_USER): CallFailure {
  return unresolved("result_rejected", `The result was rejected: ${reason}.`, effect, advice);
}

function raiseLimit(name: keyof ConnectorLimits): string {
  return `To allow more, raise \`limits.${name}\` in the Connector.`;
}

/** `limit` is the Connector's limit that the result exceeds, if it is one of those. */
export function resultTooLarge(reason: string, effect: Effect, limit?: keyof ConnectorLimits): CallFailure {
  const failure = resultRejected(reason, effect, "Try again, asking for less.");
  return limit ? { ...failure, remedy: raiseLimit(limit) } : failure;
}

function httpFailure(status: number, sessionLost: boolean, effect: Effect): CallFailure {
  if (sessionLost) return failed("upstream_unreachable", "The server had forgotten the session.", RETRY);
  const cause = `The server answered HTTP ${status}.`;
  const advice = status === 400 && effect === "read" ? CHECK_ARGUMENTS : HARMLESS_STATUSES.get(status);
  if (advice !== undefined) return failed("upstream_refused", cause, advice);
  return unresolved("outcome_unknown", cause, effect, RETRY_LATER);
}

function rpcFailure(code: number, effect: Effect): CallFailure {
  const cause = `The server answered with JSON-RPC error ${code}.`;
  if (HARMLESS_RPC_CODES.has(code)) return failed("upstream_refused", cause, TELL_USER);
  if (effect === "read") return failed("upstream_refused", cause, CHECK_ARGUMENTS);
  return unresolved("outcome_unknown", cause, effect, CHECK_ARGUMENTS);
}

function inputFailure(effect: Effect): CallFailure {
  const cause = "The server asked for further input, which is not relayed.";
  if (effect === "read") return failed("upstream_refused", cause, TELL_USER);
  return unresolved("outcome_unknown", cause, effect, TELL_USER);
}

function lossFailure(loss: LossCause, effect: Effect, limits: ConnectorLimits): CallFailure {
  if (loss === "streamBytes") {
    return resultTooLarge(
      `the response is over ${formatCount(limits.streamBytes, "byte")} (streamBytes)`,
      effect,
      loss,
    );
  }
  const cause = {
    silenceTime: `The server was silent for ${limits.silenceTime / 1000} s (silenceTime).`,
    callTime: `The server did not finish within ${limits.callTime / 1000} s (callTime).`,
    requestsPerCall: `The call needed over ${FIXED_LIMITS.requestsPerCall} requests (requestsPerCall).`,
    cut: "The connection ended before the result.",
    malformed: "The server's answer was not valid MCP.",
  }[loss];
  const failure = unresolved("outcome_unknown", cause, effect, RETRY_LATER);
  if (loss === "callTime") return { ...failure, remedy: raiseLimit(loss) };
  if (loss !== "silenceTime") return failure;
  const also = `A call that takes over ${limits.callTime / 1000} s needs a higher \`limits.callTime\` too.`;
  return { ...failure, remedy: `${raiseLimit(loss)} ${also}` };
}

/** The outcome is `failed` only if the call provably had no effect. Anything else is `unresolved`. */
export function classifyFailure(
  exchange: Exclude<Exchange, { kind: "result" }>,
  effect: Effect,
  limits: ConnectorLimits,
): CallFailure {
  switch (exchange.kind) {
    case "unsent": {
      // The problem may name hosts and settings, so it goes in the cause for the operator, and not to the
      // caller.
      const { code, message, hint } = exchange.problem;
      const failure =
        code === "upstream_refused"
          ? failed(code, "The server refused the connection.", "If it happens again, tell the user.")
          : failed(code, "The server could not be reached.", RETRY_LATER);
      return { ...failure, cause: `${message} ${hint}` };
    }
    case "http-error": {
      const { status, sessionLost, problem } = exchange;
      const failure = httpFailure(status, sessionLost, effect);
      return problem ? { ...failure, cause: problem.message, remedy: problem.hint } : failure;
    }
    case "rpc-error":
      return rpcFailure(exchange.code, effect);
    case "input-required":
      return inputFailure(effect);
    case "lost":
      return lossFailure(exchange.cause, effect, limits);
  }
}
