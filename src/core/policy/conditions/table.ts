// The conditions that an argument rule can have. To add one:
//  1. Add its field to `ArgumentRuleSchema` in core/manifest/kinds/grant.ts, and run `npm run schemas`.
//  2. Write a `Condition` in this folder (url.ts is a short example), and add it to `CONDITIONS` below, which
//     does not compile until you do. Calls, refusals, `explain`, `access`, plans and replay all read this table.
//  3. Teach `validate` about it. The compiler does not enforce this step.
//     - If it needs a string or a number, list it in `findContradiction` (core/manifest/checks/rules.ts) and in
//       `typeMismatch` (core/compile/rule-schema.ts).
//     - If its operand can be written wrongly, check that in `checkValues` (core/manifest/checks/rules.ts).
//     - If it holds lists, sort them in `normaliseRule` (core/manifest/normalise.ts).
//  4. Add it to the generated rules in test/core/plan/states.ts, so that the plan's property test covers its
//     `implies`.
//  5. Add it to the table in docs/argument-rules.md.

import { memoize } from "../../collections.ts";
import type { Json } from "../../json.ts";
import type { ArgumentRule } from "../../manifest/manifest.ts";
import type { Caller } from "../snapshot.ts";
import type { Condition, FormatValues, ValueCheck } from "./condition.ts";
import { globCondition } from "./glob.ts";
import { pathCondition } from "./path.ts";
import { equalsCondition, maxCondition, minCondition, oneOfCondition } from "./scalars.ts";
import { urlCondition } from "./url.ts";

/** Every field of a rule is a condition on the value, except the two that say whether there may be a value. */
export type ConditionName = Exclude<keyof ArgumentRule, "optional" | "absent">;
type Operands = Required<Pick<ArgumentRule, ConditionName>>;

/** A rule's conditions are checked and described in this order. */
const CONDITIONS: { [Name in ConditionName]: Condition<Operands[Name]> } = {
  equals: equalsCondition,
  oneOf: oneOfCondition,
  min: minCondition,
  max: maxCondition,
  glob: globCondition,
  path: pathCondition,
  url: urlCondition,
};

const CONDITION_NAMES = Object.keys(CONDITIONS) as ConditionName[];

export function conditionNames(rule: ArgumentRule): ConditionName[] {
  return CONDITION_NAMES.filter((name) => rule[name] !== undefined);
}

/** A rule that a later release stored may have a field that is not in the table. */
export function hasUnknownCondition(rule: ArgumentRule): boolean {
  return Object.keys(rule).some(
    (field) => field !== "optional" && field !== "absent" && !Object.hasOwn(CONDITIONS, field),
  );
}

function compileCondition<Name extends ConditionName>(name: Name, rule: ArgumentRule): ValueCheck {
  return CONDITIONS[name].compile(rule[name] as Operands[Name]);
}

const compiledChecks = memoize((rule: ArgumentRule): ValueCheck[] =>
  conditionNames(rule).map((name) => compileCondition(name, rule)),
);

/** Why a rule refuses an argument that is present, as the end of a sentence about that argument. */
export function valueProblem(rule: ArgumentRule, value: Json, caller: Caller): string | undefined {
  if (rule.absent) return "was given";
  if (value === null) return "is null";
  if (Array.isArray(value) && value.length === 0) return "is an empty array";
  for (const check of compiledChecks(rule)) {
    const problem = check(value, caller);
    if (problem !== undefined) return problem;
  }
  return undefined;
}

/** The words for each of a rule's conditions, such as `matches PAY-*`. */
export function describeConditions(rule: ArgumentRule, format: FormatValues): string[] {
  const describe = <Name extends ConditionName>(name: Name): string | undefined =>
    CONDITIONS[name].describe(rule[name] as Operands[Name], format, rule);
  return conditionNames(rule).flatMap((name) => describe(name) ?? []);
}

/** Whether both rules have the condition `name`, and every value that passes `narrow`'s also passes `wide`'s. */
export function conditionImplies<Name extends ConditionName>(
  name: Name,
  narrow: ArgumentRule,
  wide: ArgumentRule,
): boolean {
  if (narrow[name] === undefined || wide[name] === undefined) return false;
  return CONDITIONS[name].implies(narrow[name] as Operands[Name], wide[name] as Operands[Name]);
}
