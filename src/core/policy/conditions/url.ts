// The `url` condition: the argument must be an HTTP or HTTPS URL on one of the listed origins.
import { cachedSet } from "../../collections.ts";
import { fillVariables, hasVariables } from "../variables.ts";
import { type Condition, stringCheck, type ValueCheck } from "./condition.ts";

export const urlCondition: Condition<{ origins: readonly string[] }> = {
  compile: ({ origins }) => stringCheck(compileOrigins(origins)),
  describe: ({ origins }, format) => `is a URL on ${format(origins, " or ")}`,
  implies: (narrow, wide) => narrow.origins.every((origin) => cachedSet(wide.origins).has(origin)),
};

/** An origin with no user name, percent-escape or non-ASCII host, since parsers disagree about each of those. */
const PLAIN_ORIGIN = /^https?:\/\/[A-Za-z0-9._:[\]-]+(?=[/?#]|$)/i;
const AMBIGUOUS = /[\s\\\p{Cc}]/u;

/** The origin of an HTTP or HTTPS URL, if it is written so that every parser finds the same one. */
function unambiguousOrigin(text: string): string | undefined {
  const written = PLAIN_ORIGIN.exec(text)?.[0].toLowerCase();
  if (written === undefined || AMBIGUOUS.test(text) || !URL.canParse(written)) return undefined;
  const { origin, protocol } = new URL(written);
  // Refuse a host that the parser rewrote, such as `0x7f.1`. Only an explicit default port may differ.
  return written === origin || written === `${origin}:${protocol === "https:" ? 443 : 80}`
    ? origin
    : undefined;
}

export function compileOrigins(origins: readonly string[]): ValueCheck<string> {
  const templates = origins.filter(hasVariables);
  const fixed = new Set(
    origins
      .filter((origin) => !hasVariables(origin) && URL.canParse(origin))
      .map((one) => new URL(one).origin),
  );
  return (url, caller) => {
    const origin = unambiguousOrigin(url);
    if (origin === undefined)
      return "is not a plain http or https URL (no user name, backslash, white space or encoded host)";
    // A filled-in origin is compared as text and never parsed, so a subject cannot end the host early.
    const allowed =
      fixed.has(origin) || templates.some((template) => fillVariables(template, caller) === origin);
    return allowed ? undefined : "is on another origin";
  };
}
