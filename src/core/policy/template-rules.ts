// The argument rules that a Connector's template adds to every Grant of a tool.

import { compareStrings, memoize } from "../collections.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import type { ToolConstraints } from "../manifest/templates/template.ts";
import type { PermitRule } from "./snapshot.ts";

type Rules = readonly PermitRule[];

/** A manifest's map of rules as a list, sorted by path. */
export function toRuleList(rules: Record<string, ArgumentRule> = {}): Rules {
  return Object.entries(rules)
    .map(([path, rule]) => ({ path, rule }))
    .sort((a, b) => compareStrings(a.path, b.path));
}

const templateRuleSets = memoize((constraints: ToolConstraints) => {
  const never: Rules = (constraints.never ?? []).map((path) => ({ path, rule: { absent: true } }));
  const always = [...toRuleList(constraints.arguments), ...never];
  return {
    always,
    inRuns: [...toRuleList(constraints.inRuns), ...always],
    unlessRuled: toRuleList(constraints.unlessRuled),
  };
});

/**
 * The arguments that the template requires a rule on (`mustRule`), and that neither the Grant's `own` rules nor,
 * for runs, the template's `inRuns` cover.
 */
export function missingRequiredRules(constraints: ToolConstraints, own: Rules, forRuns: boolean): string[] {
  return (constraints.mustRule ?? []).filter(
    (path) =>
      !own.some((one) => one.path === path) && !(forRuns && Object.hasOwn(constraints.inRuns ?? {}, path)),
  );
}

/**
 * A Grant's `own` rules together with the template's. All must hold, so the Grant can only tighten the template's,
 * except that its rule on an argument replaces one in `unlessRuled`.
 */
export function withTemplateRules(constraints: ToolConstraints, own: Rules, forRuns: boolean): Rules {
  const { always, inRuns, unlessRuled } = templateRuleSets(constraints);
  const defaults = unlessRuled.filter(({ path }) => !own.some((one) => one.path === path));
  const imposed = forRuns ? inRuns : always;
  return imposed.length + defaults.length === 0 ? own : [...own, ...imposed, ...defaults];
}
