// The refusals that `decide` gives the model. No message names a Grant that cannot be asked for, repeats an argument's
// value, or gets longer as the policy grows.
import { quoted } from "../text/escape.ts";
import { shortened } from "../text/format.ts";
import type { BrokenRule } from "./argument-rules.ts";
import type { Scalar } from "./conditions/condition.ts";
import type { Refusal } from "./decision.ts";
import { describeRule } from "./describe.ts";
import type { Caller, PermitRule } from "./snapshot.ts";
import { fillVariables, isTextWithVariables, missingClaims } from "./variables.ts";

const MAX_LISTED_VALUES = 20;
const MAX_RULE_TEXT_LENGTH = 400;
/** How many Grants a refusal for a broken rule describes. */
export const MAX_ALTERNATIVE_GRANTS = 3;

/** The same for a tool that is not granted and one that does not exist, so that a caller cannot probe for tools. */
export const NOT_GRANTED: Refusal = {
  code: "not_granted",
  message:
    "No such tool is available to you. Use only the tools that are listed, or tell the user to ask an administrator.",
};

export const REVOKED: Refusal = {
  code: "revoked",
  message:
    "Access for this call has been revoked. Do not retry; tell the user, who can ask an administrator.",
};

export const CONNECTOR_DISABLED: Refusal = {
  code: "connector_disabled",
  message: "This tool's server is disabled. Do not retry; go on without it, or tell the user.",
};

export const TOOL_CHANGED: Refusal = {
  code: "tool_changed",
  message:
    "This tool changed on its server and is blocked until it is reviewed again. Do not retry; go on without it, or tell the user.",
};

export const NOT_VERIFIED: Refusal = {
  code: "not_verified",
  message: "This tool has not yet been confirmed with its server. Try again later, or go on without it.",
};

/**
 * The same for a provider that is restricted and one that is not connected, so that a caller cannot probe for
 * them.
 */
export const PROVIDER_DENIED: Refusal = {
  code: "provider_denied",
  message:
    "That provider is not available to you. Do not retry; use one that this server lists, or tell the user to ask an administrator.",
};

export const UNCHECKABLE: Refusal = {
  code: "invalid_arguments",
  message:
    "The arguments could not be checked against this tool's schema. Send simpler ones, or tell the user.",
};

/** Only for partial arguments, whose names are all that can be checked against the schema. */
export const WRONG_ARGUMENT_NAMES: Refusal = {
  code: "invalid_arguments",
  message: "An argument is not in this tool's schema, or a required one is missing.",
};

/** The broker ends the message with where to ask. */
export function requestRequired(grant: string, { run }: Caller): Refusal {
  const advice = run
    ? "Do not retry in this run. Whoever started it can start another once they have requested access and it is approved. Tell the user to request it"
    : "Try again once it is approved. Ask the user to request it";
  const message = `The call was not made: it needs the access ${quoted(grant)}, which is given on request. ${advice}`;
  return { code: "request_required", message, grant };
}

export const FROZEN_ON_REQUEST: Refusal = {
  code: "request_required",
  message:
    "The call was not made: when this run started, it needed access that was given on request. Do not retry; tell the user to start a new run.",
};

export function expired(expiresAt: number): Refusal {
  const when = new Date(expiresAt).toISOString();
  return {
    code: "not_granted",
    message: `Your access to this tool expired at ${when}. Do not retry; ask the user to have it renewed.`,
  };
}

/** The rule in words, with the caller's variables filled in, and shortened if it is long. */
export function describeAllowed({ path, rule }: PermitRule, caller: Caller): string {
  const shortenList = (values: readonly Scalar[]): Scalar[] => {
    const first = values
      .slice(0, MAX_LISTED_VALUES)
      .map((one) => (isTextWithVariables(one) ? (fillVariables(one, caller) ?? one) : one));
    return values.length > MAX_LISTED_VALUES ? [...first, "…"] : first;
  };
  return shortened(describeRule(path, rule, shortenList), MAX_RULE_TEXT_LENGTH);
}

/**
 * Says what is wrong, and what would be allowed. Each rule given is the first broken one of a Grant that came
 * close.
 */
export function argumentNotAllowed(
  closest: BrokenRule,
  others: readonly BrokenRule[],
  caller: Caller,
): Refusal {
  const alternatives = new Set([closest, ...others].map((broken) => describeAllowed(broken, caller)));
  const [missing] = missingClaims([closest], caller);
  const advice =
    missing === undefined
      ? "Change the arguments to fit, or tell the user that you lack access."
      : `Your token has no usable claim ${quoted(missing)}. If nothing else fits, tell the user, who can ask an administrator.`;
  return {
    code: "argument_not_allowed",
    message:
      `The argument ${quoted(closest.path)} ${closest.problem}. You may call this tool when ` +
      `${[...alternatives].join("; or when ")}. ${advice}`,
  };
}
