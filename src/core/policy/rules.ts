import { isJsonObject, type Json, type JsonObject, own } from "../json.ts";
import type { ArgumentRule } from "../manifest/manifest.ts";
import { memoize } from "../memoize.ts";
import { caseFolded } from "./conditions/decode.ts";
import { valueProblem } from "./conditions/value.ts";
import type { Caller, Permit } from "./snapshot.ts";

type Ruled = Permit["rules"][number];

export interface BrokenRule extends Ruled {
  /** The end of a sentence about the argument: `is missing`. */
  problem: string;
}

/** The keys of a rule's dotted path. */
export const stepsOf = memoize(({ path }: Ruled): readonly string[] => path.split("."));

/** Go and .NET servers match keys in any case, so `Repo` could stand in for a ruled `repo`. */
function hasNamesake(object: JsonObject, key: string): boolean {
  const folded = caseFolded(key);
  return Object.keys(object).some((other) => other !== key && caseFolded(other) === folded);
}

function problemOf(
  rule: ArgumentRule,
  steps: readonly string[],
  args: Json,
  caller: Caller,
): string | undefined {
  const parents: [JsonObject, string][] = [];
  let values = [args];
  for (const step of steps) {
    const next: Json[] = [];
    for (const value of values) {
      if (step === "*") {
        if (!Array.isArray(value)) return "is not in an array";
        if (value.length === 0) return "is in an empty array";
        for (const item of value) next.push(item);
        continue;
      }
      if (!isJsonObject(value)) return "is not in an object";
      parents.push([value, step]);
      const child = own(value, step);
      if (child !== undefined) next.push(child);
      else if (!rule.optional && !rule.absent) return "is missing";
    }
    values = next;
  }
  for (const value of values) {
    const problem = valueProblem(rule, value, caller);
    if (problem !== undefined) return problem;
  }
  return parents.some(([parent, key]) => hasNamesake(parent, key))
    ? "is given under a name that differs only in case"
    : undefined;
}

export function brokenRule(ruled: Ruled, args: JsonObject, caller: Caller): BrokenRule | undefined {
  try {
    const problem = problemOf(ruled.rule, stepsOf(ruled), args, caller);
    return problem === undefined ? undefined : { path: ruled.path, rule: ruled.rule, problem };
  } catch {
    return { ...ruled, problem: "could not be checked" };
  }
}

/** Nothing if the Grant's rules allow these arguments. A rule that errors counts as broken. */
export function firstBrokenRule(permit: Permit, args: JsonObject, caller: Caller): BrokenRule | undefined {
  for (const ruled of permit.rules) {
    const broken = brokenRule(ruled, args, caller);
    if (broken !== undefined) return broken;
  }
  return undefined;
}
