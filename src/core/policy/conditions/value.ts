import type { Json } from "../../json.ts";
import type { ArgumentRule } from "../../manifest/manifest.ts";
import { memoize } from "../../memoize.ts";
import type { Caller } from "../snapshot.ts";
import { filled, hasVariables } from "../variables.ts";
import { compileGlob } from "./glob.ts";
import { compilePath } from "./path.ts";
import { compileOrigins } from "./url.ts";

export type Scalar = string | number | boolean;

/** Gives what is wrong with a value, as the end of a sentence about it. */
type Check<Value = Json> = (value: Value, caller: Caller) => string | undefined;

export function isTemplate(value: Scalar): value is string {
  return typeof value === "string" && hasVariables(value);
}

function among(allowed: readonly Scalar[]): Check {
  const templates = allowed.filter(isTemplate);
  const fixed = new Set<Json>(allowed.filter((value) => !isTemplate(value)));
  return (value, caller) =>
    fixed.has(value) || templates.some((template) => filled(template, caller) === value)
      ? undefined
      : "has another value";
}

function anyGlob(patterns: readonly string[]): Check<string> {
  const globs = patterns.map(compileGlob);
  return (value, caller) => (globs.some((matches) => matches(value, caller)) ? undefined : "does not match");
}

function between(min = -Infinity, max = Infinity): Check {
  return (value) => {
    if (typeof value !== "number") return "is not a number";
    return value >= min && value <= max ? undefined : "is out of range";
  };
}

function ofString(check: Check<string>): Check {
  return (value, caller) => (typeof value === "string" ? check(value, caller) : "is not a string");
}

const checksOf = memoize(({ equals, oneOf, glob, min, max, path, url }: ArgumentRule): Check[] => {
  const checks: Check[] = [];
  if (equals !== undefined) checks.push(among([equals]));
  if (oneOf !== undefined) checks.push(among(oneOf));
  if (min !== undefined || max !== undefined) checks.push(between(min, max));
  if (glob !== undefined) checks.push(ofString(anyGlob(glob)));
  if (path !== undefined) checks.push(ofString(compilePath(path)));
  if (url !== undefined) checks.push(ofString(compileOrigins(url.origins)));
  return checks;
});

/** Why a rule refuses an argument that is present, as the end of a sentence about that argument. */
export function valueProblem(rule: ArgumentRule, value: Json, caller: Caller): string | undefined {
  if (rule.absent) return "was given";
  if (value === null) return "is null";
  if (Array.isArray(value) && value.length === 0) return "is an empty array";
  for (const check of checksOf(rule)) {
    const problem = check(value, caller);
    if (problem !== undefined) return problem;
  }
  return undefined;
}
