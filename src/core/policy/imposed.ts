// What a Connector's template adds to each Grant of a tool.

import { compareNames } from "../lists.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import type { ToolTerms } from "../manifest/templates/template.ts";
import { memoize } from "../memoize.ts";
import type { Permit } from "./snapshot.ts";

type Rules = Permit["rules"];

export function rulesOf(rules: Record<string, ArgumentRule> = {}): Rules {
  return Object.entries(rules)
    .map(([path, rule]) => ({ path, rule }))
    .sort((a, b) => compareNames(a.path, b.path));
}

const ruleSetsOf = memoize((terms: ToolTerms) => {
  const never: Rules = (terms.never ?? []).map((path) => ({ path, rule: { absent: true } }));
  const always = [...rulesOf(terms.arguments), ...never];
  return { always, inRuns: [...rulesOf(terms.inRuns), ...always], unlessRuled: rulesOf(terms.unlessRuled) };
});

/** The arguments that a Grant with these rules of its own has yet to rule. */
export function unruled(terms: ToolTerms, own: Rules, forRuns: boolean): string[] {
  return (terms.mustRule ?? []).filter(
    (path) => !own.some((one) => one.path === path) && !(forRuns && Object.hasOwn(terms.inRuns ?? {}, path)),
  );
}

/** A Grant's rules and the template's. All must hold, so the Grant can only tighten them. */
export function withImposed(terms: ToolTerms, own: Rules, forRuns: boolean): Rules {
  const { always, inRuns, unlessRuled } = ruleSetsOf(terms);
  const open = unlessRuled.filter(({ path }) => !own.some((one) => one.path === path));
  const imposed = forRuns ? inRuns : always;
  return imposed.length + open.length === 0 ? own : [...own, ...imposed, ...open];
}
