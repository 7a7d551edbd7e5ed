// Decides whether a tool may be put in a Review, given its Connector's template and the strict profile.

import { schemaAt } from "../catalog/argument-paths.ts";
import type { CatalogTool } from "../catalog/catalog.ts";
import { inspectTool, type ToolInspection } from "../catalog/inspect.ts";
import { ownValue } from "../json.ts";
import { limitsOf } from "../manifest/limits.ts";
import type { Connector, ReviewedTool } from "../manifest/manifest.ts";
import { toolConstraintsOf } from "../manifest/templates/constraints.ts";
import { toRuleList } from "../policy/template-rules.ts";
import { escapeLine, quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { checkRuleAgainstSchema } from "./rule-schema.ts";
import { findPattern, findRecursion } from "./strict.ts";

/**
 * Inspects a discovered tool. If the tool itself is sound, it is also checked against its Connector's
 * template and the strict profile.
 */
export function inspectForConnector(
  connector: Connector,
  strict: boolean,
  tool: CatalogTool,
): ToolInspection {
  const inspection = inspectTool(tool, limitsOf(connector));
  if (inspection.problems.length > 0) return inspection;
  const problems = [
    ...templateProblems(connector, tool.name, tool),
    ...(strict && findPattern(tool.definition)
      ? ["Its schema has a pattern, which TOOLGRANT_STRICT forbids."]
      : []),
    ...(strict && findRecursion(tool.definition)
      ? ["Its schema has a recursive $ref, which TOOLGRANT_STRICT forbids."]
      : []),
  ];
  return problems.length === 0 ? inspection : { problems, warnings: [] };
}

/** The reasons why the Connector's template does not allow a tool to be reviewed, as sentences. */
export function templateProblems(
  connector: Connector,
  name: string,
  reviewed: Pick<ReviewedTool, "definition">,
): string[] {
  const { template, terms } = connector.spec;
  if (template === undefined) return [];
  const tool = toolConstraintsOf(connector, name);
  if (tool === undefined)
    return [
      `The template ${quoted(template)} does not list it.${didYouMean(name, Object.keys(terms?.tools ?? {}))}`,
    ];

  const providerArgument = ownValue(terms?.providers?.arguments, name)?.argument;
  const rules = [
    ...[tool.arguments, tool.inRuns, tool.unlessRuled].flatMap((some) => toRuleList(some)),
    ...(tool.mustRule ?? []).map((path) => ({ path, rule: {} })),
    ...(providerArgument === undefined ? [] : [{ path: providerArgument, rule: { glob: ["**"] } }]),
  ];
  // The argument must be declared explicitly. If the server renames it, a schema that allows additional
  // properties would still accept the old name, and no rule would cover the new one.
  const isDeclared = (path: string): boolean =>
    schemaAt(reviewed.definition.inputSchema, path.split(".", 1)).kind === "declared";
  const mismatched = rules.filter(
    ({ path, rule }) =>
      !isDeclared(path) ||
      checkRuleAgainstSchema({ name, reviewed }, path, rule, () => "")?.severity === "error",
  );
  // An argument under `never` need not be in the schema, but if it is there it must be optional.
  const requiredButForbidden = (tool.never ?? []).filter(
    (path) =>
      checkRuleAgainstSchema({ name, reviewed }, path, { absent: true }, () => "")?.code ===
      "rule_never_matches",
  );
  const paths = [...new Set([...mismatched.map(({ path }) => path), ...requiredButForbidden])];
  if (paths.length === 0) return [];
  return [
    `The rule of the template ${quoted(template)} for ${escapeLine(paths.map(quoted).join(" and "))} no longer fits its schema.`,
  ];
}
