// Decides whether a tool may be put in a Review, given its Connector's template and the strict profile.
import type { CatalogTool } from "../catalog/catalog.ts";
import { type Inspection, inspectTool } from "../catalog/inspect.ts";
import { schemaAt } from "../catalog/paths.ts";
import { own } from "../json.ts";
import { limitsOf } from "../manifest/limits.ts";
import type { Connector, ReviewedTool } from "../manifest/manifest.ts";
import { toolTermsOf } from "../manifest/templates/terms.ts";
import { rulesOf } from "../policy/imposed.ts";
import { inertLine, quoted } from "../text/inert.ts";
import { didYouMean } from "../text/suggest.ts";
import { checkRuleAgainstSchema } from "./rule-schema.ts";
import { findPattern } from "./strict.ts";

/**
 * Inspects a discovered tool. If the tool itself is sound, it is also checked against its Connector's
 * template and the strict profile.
 */
export function inspectFor(connector: Connector, strict: boolean, tool: CatalogTool): Inspection {
  const inspection = inspectTool(tool, limitsOf(connector));
  if (inspection.problems.length > 0) return inspection;
  const problems = [
    ...templateProblems(connector, tool.name, tool),
    ...(strict && findPattern(tool.definition)
      ? ["Its schema has a pattern, which TOOLGRANT_STRICT forbids."]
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
  const tool = toolTermsOf(connector, name);
  if (tool === undefined)
    return [
      `The template ${quoted(template)} does not list it.${didYouMean(name, Object.keys(terms?.tools ?? {}))}`,
    ];

  const providerArgument = own(terms?.providers?.arguments, name)?.argument;
  const rules = [
    ...[tool.arguments, tool.inRuns, tool.unlessRuled].flatMap((some) => rulesOf(some)),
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
    `The rule of the template ${quoted(template)} for ${inertLine(paths.map(quoted).join(" and "))} no longer fits its schema.`,
  ];
}
