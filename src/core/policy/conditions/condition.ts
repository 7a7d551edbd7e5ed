// What every condition of an argument rule must provide. table.ts lists the conditions.
import type { JsonNumber } from "../../exact-number.ts";
import type { Json } from "../../json.ts";
import type { ArgumentRule } from "../../manifest/manifest.ts";
import type { Caller } from "../snapshot.ts";

export type Scalar = string | JsonNumber | boolean;

/** Returns undefined if the value passes, or else the end of a sentence about the argument: `is out of range`. */
export type ValueCheck<Value = Json> = (value: Value, caller: Caller) => string | undefined;

/** Quotes a rule's values where they need it, and joins them. In a refusal it also shortens a long list. */
export type FormatValues = (values: readonly Scalar[], separator: string) => string;

/** `Operand` is what a manifest writes after the condition's name: for `glob`, the list of patterns. */
export interface Condition<Operand> {
  /**
   * Prepares the check, once for each rule. If a variable such as `${subject}` has no value for the caller, the
   * check must accept no more than it would with any value: the plan's comparison relies on that.
   */
  compile(operand: Operand): ValueCheck;
  /** The words after the argument's name, such as `matches PAY-*`. Undefined if another condition says it. */
  describe(operand: Operand, format: FormatValues, rule: ArgumentRule): string | undefined;
  /**
   * For the plan: whether every value that passes `narrow` also passes `wide`, for every caller. Return false
   * when in doubt, since a wrong `true` hides from reviewers that a change widens access.
   */
  implies(narrow: Operand, wide: Operand): boolean;
}

/** To bound a plan's time, `implies` compares longer globs and folders only for equality. */
export const MAX_COMPARED_LENGTH = 256;

/** For a condition on text: a value of any other type fails. */
export function stringCheck(check: ValueCheck<string>): ValueCheck {
  return (value, caller) => (typeof value === "string" ? check(value, caller) : "is not a string");
}
