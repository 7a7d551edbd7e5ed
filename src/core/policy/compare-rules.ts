// Compares two lists of argument rules, to tell whether one allows nothing that the other refuses. In doubt the
// answer is false, so that a plan never calls a change narrower when it is not. How two conditions of the same
// name compare is the `implies` of each one in policy/conditions/table.ts.

import { cachedSet, groupedBy, memoize } from "../collections.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import type { Scalar } from "./conditions/condition.ts";
import {
  type ConditionName,
  conditionImplies,
  conditionNames,
  hasUnknownCondition,
  valueProblem,
} from "./conditions/table.ts";
import type { Caller, PermitRule } from "./snapshot.ts";
import { isTextWithVariables } from "./variables.ts";

type Rules = readonly PermitRule[];

/** No variable has a value for this caller, so a value that passes for it passes for every caller. */
const NOBODY: Caller = { subject: "", groups: [] };

const rulesByPath = memoize((rules: Rules) => groupedBy(rules, ({ path }) => path));

const isInDoubt = memoize((rules: Rules) => rules.some(({ rule }) => hasUnknownCondition(rule)));

/** Splits a rule into rules of one condition each, since a different narrow rule may imply each of them. */
const splitRule = memoize((rule: ArgumentRule): { name: ConditionName; single: ArgumentRule }[] =>
  conditionNames(rule).map((name) => ({ name, single: { [name]: rule[name] } })),
);

/** Whether all arguments that pass `narrow` also pass `wide`, for every caller. */
export function rulesImply(narrow: Rules, wide: Rules): boolean {
  // An unknown field could loosen a rule, as `optional` does, so it proves nothing on either side.
  if (isInDoubt(narrow) || isInDoubt(wide)) return false;
  return wide.every(({ path, rule }) => {
    const onPath =
      narrow.length > 8 ? rulesByPath(narrow).get(path) : narrow.filter((one) => one.path === path);
    return ruleFollows(onPath?.map((one) => one.rule) ?? [], rule);
  });
}

/** Whether an argument that passes every rule of `narrow` also passes `wide`. */
function ruleFollows(narrow: readonly ArgumentRule[], wide: ArgumentRule): boolean {
  const isRequired = ({ optional, absent }: ArgumentRule): boolean => !optional && !absent;
  if (narrow.length === 0 || (isRequired(wide) && !narrow.some(isRequired))) return false;
  if (narrow.some(({ absent }) => absent)) return true;
  if (wide.absent) return false;
  return splitRule(wide).every(({ name, single }) =>
    narrow.some((rule) => listedValuesPass(rule, single) || conditionImplies(name, rule, single)),
  );
}

/**
 * If the narrow rule lists its values with `equals` or `oneOf`, each can simply be tried against `wide`. A value
 * with a variable cannot be tried, so `wide` must list the very same text.
 */
function listedValuesPass({ equals, oneOf }: ArgumentRule, wide: ArgumentRule): boolean {
  const passes = (value: Scalar): boolean =>
    isTextWithVariables(value)
      ? wide.equals === value || (wide.oneOf !== undefined && cachedSet(wide.oneOf).has(value))
      : valueProblem(wide, value, NOBODY) === undefined;
  return (equals !== undefined && passes(equals)) || (oneOf?.every(passes) ?? false);
}
