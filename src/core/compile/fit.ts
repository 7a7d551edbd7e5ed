// Whether an argument rule can do what it says on a tool's reviewed schema.
import { type SchemaAt, schemaAt } from "../catalog/paths.ts";
import { isJsonObject, type Json, type JsonObject, own } from "../json.ts";
import type { ArgumentRule, ReviewedTool } from "../manifest/manifest.ts";
import type { Diagnostic } from "../manifest/parsed.ts";
import { memoize } from "../memoize.ts";
import type { Scalar } from "../policy/conditions/value.ts";
import { inertLine, quoted } from "../text/inert.ts";
import type { Report } from "./report.ts";

type Defined = Pick<ReviewedTool, "definition">;
type Misfit = Pick<Diagnostic, "severity" | "code" | "message">;

const foundIn = memoize((_tool: Defined) => new Map<string, SchemaAt>());

function lookUp(tool: Defined, path: string): SchemaAt {
  const found = foundIn(tool).get(path) ?? schemaAt(tool.definition.inputSchema, path.split("."));
  foundIn(tool).set(path, found);
  return found;
}

/** True only where `required` says so outright at every step, so that no valid call can leave it out. */
function isRequired(tool: Defined, path: string): boolean {
  let schema: Json | undefined = tool.definition.inputSchema;
  for (const step of path.split(".")) {
    if (!isJsonObject(schema)) return false;
    const { required, properties, items }: JsonObject = schema;
    if (step === "*") schema = items;
    else if (!Array.isArray(required) || !required.includes(step)) return false;
    else schema = isJsonObject(properties) ? own(properties, step) : undefined;
  }
  return true;
}

function fits(value: Scalar, types: readonly string[]): boolean {
  return types.includes(typeof value) || (Number.isInteger(value) && types.includes("integer"));
}

function adviceFor(path: string, types: readonly string[], value?: Scalar): string {
  if (types.includes("array")) return `To rule each item, write ${quoted(`${path}.*`)}.`;
  if (types.includes("object")) return `Rule one of its fields, as in ${quoted(`${path}.FIELD`)}.`;
  if (value === undefined) return "Use a condition for that type.";
  if (types.includes("string")) return `Quote it: "${value}".`;
  return typeof value === "string"
    ? "Write a value of that type, without quotes."
    : "Write a value of that type.";
}

function typeMisfit(argument: string, path: string, rule: ArgumentRule, types: string[]): Misfit | undefined {
  const misfit = (severity: Misfit["severity"], what: string, value?: Scalar): Misfit => ({
    severity,
    code: "rule_never_matches",
    message: `${argument} is of type ${inertLine(types.join(" or ")) || "none"}, so ${what} can never match. ${adviceFor(path, types, value)}`,
  });
  const onText = (["glob", "path", "url"] as const).find((condition) => rule[condition] !== undefined);
  if (onText !== undefined && !types.includes("string")) return misfit("error", `"${onText}"`);
  const onNumbers = (["min", "max"] as const).find((condition) => rule[condition] !== undefined);
  if (onNumbers !== undefined && !fits(0, types)) return misfit("error", `"${onNumbers}"`);

  const values = rule.equals === undefined ? (rule.oneOf ?? []) : [rule.equals];
  const stray = values.find((value) => !fits(value, types));
  if (stray === undefined) return undefined;
  const what = typeof stray === "string" ? `the text ${quoted(stray)}` : `the ${typeof stray} ${stray}`;
  return misfit(values.some((value) => fits(value, types)) ? "warning" : "error", what, stray);
}

export function misfitOf(
  tool: { name: string; reviewed: Defined },
  path: string,
  rule: ArgumentRule,
  suggest: Report["suggest"],
): Misfit | undefined {
  const found = lookUp(tool.reviewed, path);
  if (found.kind === "undeclared") {
    // The siblings are those of the first step that is not declared.
    const steps = path.split(".");
    const step = steps.find(
      (_, index) => lookUp(tool.reviewed, steps.slice(0, index + 1).join(".")).kind === "undeclared",
    );
    const advice =
      suggest(step ?? path, () => found.siblings) || " Put the rule under the tools that have it.";
    const message = `Tool ${quoted(tool.name)} has no argument ${quoted(path)}.${advice}`;
    return { severity: "error", code: "unknown_argument", message };
  }
  const argument = `Argument ${quoted(path)} of ${quoted(tool.name)}`;
  if (rule.absent && isRequired(tool.reviewed, path)) {
    const message = `${argument} is required, so "absent" would refuse every call. Rule its value, or do not grant the tool.`;
    return { severity: "error", code: "rule_never_matches", message };
  }
  return found.kind === "declared" && found.types ? typeMisfit(argument, path, rule, found.types) : undefined;
}
