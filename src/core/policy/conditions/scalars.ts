// The conditions that compare an argument with written values: `equals`, `oneOf`, `min` and `max`.

import { cachedSet } from "../../collections.ts";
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

export const minCondition: Condition<number> = {
  compile: (min) => rangeCheck(min, Infinity),
  describe: (min, _format, { max }) =>
    max === undefined ? `is at least ${min}` : `is from ${min} to ${max}`,
  implies: (narrow, wide) => narrow >= wide,
};

export const maxCondition: Condition<number> = {
  compile: (max) => rangeCheck(-Infinity, max),
  describe: (max, _format, { min }) => (min === undefined ? `is at most ${max}` : undefined),
  implies: (narrow, wide) => narrow <= wide,
};

function oneOfCheck(allowed: readonly Scalar[]): ValueCheck {
  const withVariables = allowed.filter(isTextWithVariables);
  const fixed = new Set<Json>(allowed.filter((value) => !isTextWithVariables(value)));
  return (value, caller) =>
    fixed.has(value) || withVariables.some((text) => fillVariables(text, caller) === value)
      ? undefined
      : "has another value";
}

function rangeCheck(min: number, max: number): ValueCheck {
  return (value) => {
    if (typeof value !== "number") return "is not a number";
    return value >= min && value <= max ? undefined : "is out of range";
  };
}
