// The checks of argument rules that need no tool schema. compile/rule-schema.ts checks rules against the
// tool's schema, and core/policy evaluates them.
import { compareNumbers, isNumber } from "../../exact-number.ts";
import { didYouMean } from "../../text/suggest.ts";
import { type DeepPartial, type FieldDiagnostic, type FieldPath, fieldError } from "../diagnostics.ts";
import { FIXED_LIMITS } from "../limits.ts";
import type { ArgumentRule } from "../manifest.ts";
import { urlError } from "../values.ts";

type Rule = DeepPartial<ArgumentRule>;

const VARIABLES = ["subject", "project", "repository.owner", "repository.name"];
/** The previous release must take all of these for variables, so that it matches none of them as text. */
const CLAIM_VARIABLE = /^claims\.[\w.]{1,128}$/;

/** The variables that have a value only when the caller is a run. */
export const RUN_VARIABLE = /\$\{(project|repository\.(owner|name))\}/;

export function argumentPathError(key: string): string | undefined {
  const steps = key.split(".");
  if (steps.length > FIXED_LIMITS.argumentDepth)
    return `is deeper than the ${FIXED_LIMITS.argumentDepth} levels that arguments may have. Shorten it.`;
  if (steps.some((step) => step === "" || step !== step.trim()))
    return "is not an argument path. Join names with single dots and no spaces, as in filter.state.";
  if (steps[0] === "*" || steps.some((step) => step !== "*" && step.includes("*"))) {
    return "is not an argument path. A * stands alone after an array's name, as in files.*.path.";
  }
  return undefined;
}

/** Says why no value could satisfy the rule, or why it restricts nothing, if either is the case. */
function findContradiction(rule: Rule): string | undefined {
  const { equals, oneOf, min = -Number.MAX_VALUE, max = Number.MAX_VALUE } = rule as ArgumentRule;
  const conditions = Object.keys(rule).filter((name) => name !== "optional");
  if (conditions.length === 0)
    return "has only optional, which restricts nothing. Add a condition or remove the rule.";
  if (rule.absent && (conditions.length > 1 || rule.optional))
    return "has absent beside other fields. Keep absent alone, or use optional: true with the conditions.";
  if (compareNumbers(min, max) > 0) return "has min above max, so nothing can match. Swap them.";
  const wantsNumber = "min" in rule || "max" in rule;
  const wantsText = "glob" in rule || "path" in rule || "url" in rule;
  if (wantsNumber && wantsText)
    return "has min or max, for numbers, beside a condition for text, so nothing can match. Remove one of them.";
  const isAccepted = (value: unknown): boolean =>
    wantsNumber
      ? isNumber(value) && compareNumbers(value, min) >= 0 && compareNumbers(value, max) <= 0
      : !wantsText || typeof value === "string";
  const values = equals === undefined ? oneOf : [equals];
  if (values && !values.some(isAccepted))
    return "allows no value that its other conditions accept. Correct the values or the conditions.";
  const isEqual = (value: unknown): boolean =>
    isNumber(value) && isNumber(equals) ? compareNumbers(value, equals) === 0 : value === equals;
  if (equals !== undefined && oneOf && !oneOf.some(isEqual) && ![equals, ...oneOf].some(hasVariable)) {
    return "has an equals that is not in its oneOf, so nothing can match. Keep one of them.";
  }
  return undefined;
}

function hasVariable(value: unknown): boolean {
  return typeof value === "string" && value.includes("${");
}

function checkVariables(text: string, path: FieldPath): FieldDiagnostic | undefined {
  for (const rest of text.split("${").slice(1)) {
    const name = rest.slice(0, Math.max(0, rest.indexOf("}")));
    if (VARIABLES.includes(name) || CLAIM_VARIABLE.test(name)) continue;
    const advice = name.startsWith("claim")
      ? " A claim is written claims.NAME, where NAME has only letters, digits, _ and dots."
      : didYouMean(name, VARIABLES) || ` The variables are ${VARIABLES.join(", ")} and claims.NAME.`;
    return fieldError("unknown_variable", path, `has an unknown or unclosed variable.${advice}`);
  }
  return undefined;
}

function originError(text: string): string | undefined {
  const filled = text.replace(/\$\{[\w.]{1,135}\}/g, "x");
  if (/^[^/]*\/\/[^/?*]+\/?$/.test(filled) && urlError(filled) === undefined) return undefined;
  return "must be an origin, such as https://docs.example.com: http or https, a host and perhaps a port, with no path or wildcard.";
}

export function folderError(text: string): string | undefined {
  if (text.split(/[/\\]/).includes("..")) return 'has "..". Write the path from the root of the repository.';
  // Paths are matched literally, so an `except` of secrets/** would exclude nothing.
  if (text.includes("*"))
    return "has a *, but is a path and not a pattern. Name the folder: everything below it counts.";
  return text.includes("\\") ? "has a backslash. Separate folders with /." : undefined;
}

function* checkValues(rule: Rule, path: FieldPath): Generator<FieldDiagnostic | undefined> {
  if (typeof rule.equals === "string") yield checkVariables(rule.equals, [...path, "equals"]);
  const lists = [
    { field: ["oneOf"], values: rule.oneOf },
    { field: ["glob"], values: rule.glob },
    { field: ["path", "within"], values: rule.path?.within, validate: folderError },
    { field: ["path", "except"], values: rule.path?.except, validate: folderError },
    { field: ["url", "origins"], values: rule.url?.origins, validate: originError },
  ];
  for (const { field, values = [], validate } of lists) {
    for (const [index, value] of values.entries()) {
      if (typeof value !== "string") continue;
      const at = [...path, ...field, index];
      const error = validate?.(value);
      yield checkVariables(value, at) ??
        (error === undefined ? undefined : fieldError("invalid_rule", at, error));
    }
  }
}

export function* checkArgumentRules(
  rules: DeepPartial<Record<string, ArgumentRule>> | undefined,
  parent: FieldPath,
): Generator<FieldDiagnostic> {
  for (const [key, rule] of Object.entries(rules ?? {})) {
    const path = [...parent, key];
    for (const error of [argumentPathError(key), rule && findContradiction(rule)]) {
      if (error !== undefined) yield fieldError("invalid_rule", path, error);
    }
    for (const diagnostic of checkValues(rule ?? {}, path)) if (diagnostic) yield diagnostic;
  }
}
