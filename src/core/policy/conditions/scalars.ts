// The conditions that compare an argument with written values: `equals`, `oneOf`, `min` and `max`.

import { cachedSet } from "../../collections.ts";
import { compareNumbers, isNumber, type JsonNumber, numberKey } from "../../exact-number.ts";
import type { Json } from "../../json.ts";
import { fillVariables, isTextWithVariables } from "../variables.ts";
import type { Condition, Scalar, ValueCheck } from "./condition.ts";

export const equalsCondition: Condition<Scalar> = {
  compile: (allowed) => oneOfCheck([allowed]),
  describe: (allowed, format) => `is ${format([allowed], "")}`,
  implies: (narrow, wide) => narrow === wide,
};

export const oneOfCondition: Condition<readonly Scalar[]> = {
  compile: oneOfCheck,
  describe: (allowed, format) => `is one of ${format(allowed, ", ")}`,
  implies: (narrow, wide) => narrow.every((value) => cachedSet(wide).has(value)),
};

export const minCondition: Condition<JsonNumber> = {
  compile: (min) => rangeCheck((value) => compareNumbers(value, min) >= 0),
  describe: (min, _format, { max }) =>
    max === undefined ? `is at least ${min}` : `is from ${min} to ${max}`,
  implies: (narrow, wide) => compareNumbers(narrow, wide) >= 0,
};

export const maxCondition: Condition<JsonNumber> = {
  compile: (max) => rangeCheck((value) => compareNumbers(value, max) <= 0),
  describe: (max, _format, { min }) => (min === undefined ? `is at most ${max}` : undefined),
  implies: (narrow, wide) => compareNumbers(narrow, wide) <= 0,
};

function oneOfCheck(allowed: readonly Scalar[]): ValueCheck {
  const withVariables = allowed.filter(isTextWithVariables);
  const fixed = new Set<Json>(allowed.filter((value) => !isTextWithVariables(value)));
  const numbers = new Set(allowed.filter(isNumber).map(numberKey));
  return (value, caller) =>
    (isNumber(value) ? numbers.has(numberKey(value)) : fixed.has(value)) ||
    withVariables.some((text) => fillVariables(text, caller) === value)
      ? undefined
      : "has another value";
}

function rangeCheck(isInRange: (value: JsonNumber) => boolean): ValueCheck {
  return (value) => {
    if (!isNumber(value)) return "is not a number";
    return isInRange(value) ? undefined : "is out of range";
  };
}
