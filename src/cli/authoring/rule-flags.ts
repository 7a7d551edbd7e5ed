// Turns --equals, --glob, --rule and --drop-rule of `toolgrant grant` into a Grant's argument rules.

import { parseDocument } from "yaml";
import { schemaAt } from "../../core/catalog/argument-paths.ts";
import { isNumber, reviveInteger } from "../../core/exact-number.ts";
import { hasUnsafeInteger, isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.ts";
import type { Grant, Review } from "../../core/manifest/manifest.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";

export interface RuleOptions {
  equals?: string[];
  glob?: string[];
  rule?: string[];
  dropRule?: string[];
}

/** Conditions by argument. */
type ConditionsByArgument = Map<string, JsonObject>;

/** A Grant's rules while the flags are being applied to them. */
interface RuleEdits {
  review: Review | undefined;
  /** The rules for every granted tool: `spec.arguments`. */
  shared: ConditionsByArgument;
  byTool: Map<string, ConditionsByArgument>;
  problems: string[];
}

/**
 * What a flag's ARGUMENT or TOOL:ARGUMENT refers to: the rules to change, the argument, and the tools
 * affected.
 */
interface RuleTarget {
  rules: ConditionsByArgument;
  path: string;
  tools: string[];
}

/** `limit` is an argument of every granted tool, `list_comments:limit` of that one. */
function resolveTarget({ shared, byTool }: RuleEdits, target: string): RuleTarget {
  for (const [tool, rules] of byTool) {
    if (target.startsWith(`${tool}:`)) return { rules, path: target.slice(tool.length + 1), tools: [tool] };
  }
  return { rules: shared, path: target, tools: [...byTool.keys()] };
}

/** Returns undefined if the text is not YAML, or has a float so large that it may have been rounded. */
function readYaml(text: string): Json | undefined {
  const document = parseDocument(text, { stringKeys: true, intAsBigInt: true });
  if (document.errors.length + document.warnings.length > 0) return undefined;
  try {
    return hasUnsafeInteger(document.toJS()) ? undefined : document.toJS({ reviver: reviveInteger });
  } catch {
    // An unquoted glob such as *-prod is parsed as a YAML alias, and throws because it has no anchor.
    return undefined;
  }
}

/**
 * A flag's value is text. It becomes a number or a boolean only if no affected tool's schema takes a string
 * there.
 */
function typedValue({ review }: RuleEdits, { path, tools }: RuleTarget, text: string): Json {
  const takesText = tools.some((tool) => {
    const schema = ownValue(review?.spec.tools, tool)?.definition.inputSchema;
    const found = schemaAt(isJsonObject(schema) ? schema : {}, path.split("."));
    return found.kind !== "declared" || (found.types?.includes("string") ?? true);
  });
  const value = takesText ? text : readYaml(text);
  return isNumber(value) || typeof value === "boolean" ? value : text;
}

function parseAssignments(
  edits: RuleEdits,
  flag: string,
  texts: string[] = [],
): [target: string, value: string][] {
  return texts.flatMap((text): [string, string][] => {
    const at = text.indexOf("=");
    if (at > 0) return [[text.slice(0, at), text.slice(at + 1)]];
    edits.problems.push(`${flag} ${quoted(text)} is not ARGUMENT=VALUE.`);
    return [];
  });
}

/**
 * Sets the conditions that the flags give. A rule keeps its other conditions: a new `min` leaves its `max`.
 */
function setConditions(edits: RuleEdits, options: RuleOptions): void {
  const given = new Set<string>();
  const set = (target: string, conditions: JsonObject): void => {
    for (const condition of Object.keys(conditions)) {
      const key = `${quoted(condition)} is given twice for ${quoted(target)}`;
      if (given.has(key))
        edits.problems.push(`${key}. For alternatives, use --rule 'ARGUMENT={oneOf: [a, b]}'.`);
      given.add(key);
    }
    const { rules, path } = resolveTarget(edits, target);
    rules.set(path, { ...rules.get(path), ...conditions });
  };

  for (const [target, text] of parseAssignments(edits, "--equals", options.equals)) {
    set(target, { equals: typedValue(edits, resolveTarget(edits, target), text) });
  }
  const globs = new Map<string, string[]>();
  for (const [target, glob] of parseAssignments(edits, "--glob", options.glob)) {
    globs.set(target, [...(globs.get(target) ?? []), glob]);
  }
  for (const [target, glob] of globs) set(target, { glob });
  for (const [target, text] of parseAssignments(edits, "--rule", options.rule)) {
    const conditions = readYaml(text);
    if (isJsonObject(conditions)) set(target, conditions);
    else
      edits.problems.push(
        `The --rule for ${quoted(target)} is not a YAML map such as {max: 50} or {glob: ["*-prod"]}, with numbers below 2^53.`,
      );
  }
}

/**
 * Applies the flags to a Grant's present rules, and returns its `tools` and `arguments` in their written
 * form.
 */
export function applyRuleFlags(
  tools: readonly string[],
  before: Grant | undefined,
  review: Review | undefined,
  options: RuleOptions,
): { tools: Json[]; arguments: JsonObject | undefined; problems: string[] } {
  const toRules = (written: object = {}): ConditionsByArgument => new Map(Object.entries(written));
  const earlier = new Map(before?.spec.tools.map((tool) => [tool.name, tool.arguments]));
  const byTool = new Map(tools.map((tool) => [tool, toRules(earlier.get(tool))]));
  const edits: RuleEdits = { review, shared: toRules(before?.spec.arguments), byTool, problems: [] };

  for (const target of options.dropRule ?? []) {
    const { rules, path } = resolveTarget(edits, target);
    if (rules.delete(path)) continue;
    edits.problems.push(`There is no rule on ${quoted(target)} to drop.${didYouMean(path, rules.keys())}`);
  }
  setConditions(edits, options);
  return {
    tools: [...byTool].map(([name, rules]) =>
      rules.size === 0 ? name : { name, arguments: Object.fromEntries(rules) },
    ),
    arguments: edits.shared.size === 0 ? undefined : Object.fromEntries(edits.shared),
    problems: edits.problems,
  };
}
