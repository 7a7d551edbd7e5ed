// Checks an argument rule against a tool's reviewed input schema: the argument must exist, and the rule must
// be able to match its type.

import { type SchemaAt, schemaAt } from "../catalog/argument-paths.ts";
import { rewriteLeftovers } from "../catalog/schema/leftovers.ts";
import { memoize } from "../collections.ts";
import { isNumber } from "../exact-number.ts";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../json.ts";
import type { Diagnostic } from "../manifest/diagnostics.ts";
import type { ArgumentRule, ReviewedTool } from "../manifest/manifest.ts";
import type { Scalar } from "../policy/conditions/condition.ts";
import { escapeLine, quoted } from "../text/escape.ts";
import type { DiagnosticReport } from "./report.ts";

type ToolWithDefinition = Pick<ReviewedTool, "definition">;
type RuleMismatch = Pick<Diagnostic, "severity" | "code" | "message">;

const lookupCache = memoize((_tool: ToolWithDefinition) => new Map<string, SchemaAt>());

function argumentSchema(tool: ToolWithDefinition, path: string): SchemaAt {
  const found = lookupCache(tool).get(path) ?? schemaAt(tool.definition.inputSchema, path.split("."));
  lookupCache(tool).set(path, found);
  return found;
}

/**
 * True only if every step of the path is explicitly listed in `required`, so that no valid call can omit the
 * argument.
 */
function isRequired(tool: ToolWithDefinition, path: string): boolean {
  let schema: Json | undefined = tool.definition.inputSchema;
  for (const step of path.split(".")) {
    if (!isJsonObject(schema)) return false;
    const { required, properties, items }: JsonObject = rewriteLeftovers(schema).schema;
    if (step === "*") schema = items;
    else if (!Array.isArray(required) || !required.includes(step)) return false;
    else schema = isJsonObject(properties) ? ownValue(properties, step) : undefined;
  }
  return true;
}

function hasType(value: Scalar, types: readonly string[]): boolean {
  if (!isNumber(value)) return types.includes(typeof value);
  return types.includes("number") || (Number.isInteger(Number(value)) && types.includes("integer"));
}

function adviceFor(path: string, types: readonly string[], value?: Scalar): string {
  if (types.includes("array")) return `For a rule on each item, write ${quoted(`${path}.*`)}.`;
  if (types.includes("object")) return `Put the rule on one of its fields, as in ${quoted(`${path}.FIELD`)}.`;
  if (value === undefined) return "Use a condition for that type.";
  if (types.includes("string")) return `Quote it: "${value}".`;
  return typeof value === "string"
    ? "Write a value of that type, without quotes."
    : "Write a value of that type.";
}

function typeMismatch(
  argument: string,
  path: string,
  rule: ArgumentRule,
  types: string[],
): RuleMismatch | undefined {
  const mismatch = (severity: RuleMismatch["severity"], what: string, value?: Scalar): RuleMismatch => ({
    severity,
    code: "rule_never_matches",
    message: `${argument} is of type ${escapeLine(types.join(" or ")) || "none"}, so ${what} can never match. ${adviceFor(path, types, value)}`,
  });
  const textCondition = (["glob", "path", "url"] as const).find((condition) => rule[condition] !== undefined);
  if (textCondition !== undefined && !types.includes("string"))
    return mismatch("error", `"${textCondition}"`);
  const numberCondition = (["min", "max"] as const).find((condition) => rule[condition] !== undefined);
  if (numberCondition !== undefined && !hasType(0, types)) return mismatch("error", `"${numberCondition}"`);

  const values = rule.equals === undefined ? (rule.oneOf ?? []) : [rule.equals];
  const wrongValue = values.find((value) => !hasType(value, types));
  if (wrongValue === undefined) return undefined;
  const what =
    typeof wrongValue === "string"
      ? `the text ${quoted(wrongValue)}`
      : `the ${isNumber(wrongValue) ? "number" : "boolean"} ${wrongValue}`;
  return mismatch(values.some((value) => hasType(value, types)) ? "warning" : "error", what, wrongValue);
}

/** Returns the first way in which the rule does not fit the schema, or undefined if it fits. */
export function checkRuleAgainstSchema(
  tool: { name: string; reviewed: ToolWithDefinition },
  path: string,
  rule: ArgumentRule,
  suggest: DiagnosticReport["suggest"],
): RuleMismatch | undefined {
  const found = argumentSchema(tool.reviewed, path);
  if (found.kind === "undeclared") {
    // `found.siblings` are the alternatives to the first undeclared step of the path, so suggest for that
    // step.
    const steps = path.split(".");
    const step = steps.find(
      (_, index) => argumentSchema(tool.reviewed, steps.slice(0, index + 1).join(".")).kind === "undeclared",
    );
    const advice =
      suggest(step ?? path, () => found.siblings) || " Put the rule under the tools that have it.";
    const message = `Tool ${quoted(tool.name)} has no argument ${quoted(path)}.${advice}`;
    return { severity: "error", code: "unknown_argument", message };
  }
  const argument = `Argument ${quoted(path)} of ${quoted(tool.name)}`;
  if (rule.absent && isRequired(tool.reviewed, path)) {
    const message = `${argument} is required, so "absent" would refuse every call. Put a rule on its value, or do not grant the tool.`;
    return { severity: "error", code: "rule_never_matches", message };
  }
  return found.kind === "declared" && found.types
    ? typeMismatch(argument, path, rule, found.types)
    : undefined;
}
