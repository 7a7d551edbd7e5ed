// Limits the work of one validation. A schema and a value can each be within their limits, and together still
// take minutes and gigabytes: think of a thousand alternatives tried on each of ten thousand items. So
// validation counts its steps, and gives up when its budget is spent.
import { _, type CodeKeywordDefinition } from "ajv/dist/2020.js";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../../json.ts";
import { FIXED_LIMITS } from "../../manifest/limits.ts";
import { measureJson } from "../json-values.ts";

/**
 * A large value gets this many steps for each of its nodes, instead of the fixed limit. So raising a
 * Connector's size limits raises this limit too.
 */
const STEPS_PER_NODE = 20;
/** An alternative costs more than one step, because each one that fails allocates an error. */
const STEPS_PER_BRANCH = 4;
const STEPS_PER_CHARACTER = 1 / 4;
/** The cost of looking up one property name, or of counting one character. */
const STEPS_PER_LOOKUP = 1 / 32;
const STEP_KEYWORD_NAME = "toolgrant:work";
const EXHAUSTED = new Error("Validation is past its limit.");

/** Validation is synchronous, so only one runs at a time, and one counter is enough. */
let stepsLeft = Infinity;

export function chargeSteps(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw EXHAUSTED;
}

/** Charges for text that is matched against a pattern, or was serialised to be compared. Returns the text. */
export function chargeForText<Text extends string | undefined>(text: Text): Text {
  chargeSteps(1 + (text?.length ?? 0) * STEPS_PER_CHARACTER);
  return text;
}

function chargeForValue(value: Json, steps: number): void {
  if (typeof value === "string") chargeSteps(steps + value.length * STEPS_PER_LOOKUP);
  else if (Array.isArray(value)) chargeSteps(steps + value.length);
  else chargeSteps(isJsonObject(value) ? steps + Object.keys(value).length : steps);
}

/** An Ajv keyword that charges the budget each time that its schema is applied to a value. */
export const STEP_KEYWORD: CodeKeywordDefinition = {
  keyword: STEP_KEYWORD_NAME,
  before: "not",
  code: ({ gen, data, schema }) =>
    void gen.code(_`${gen.scopeValue("func", { ref: chargeForValue })}(${data}, ${schema})`),
};

/**
 * Adds the step keyword to one subschema, with a cost that covers the alternatives and names that it will
 * try.
 */
export function withStepCost(schema: JsonObject): JsonObject {
  // A subschema that only checks the type is covered by its parent's charge.
  if (Object.keys(schema).every((keyword) => keyword === "type")) return schema;
  const branches = [schema.allOf, schema.anyOf, schema.oneOf].flatMap(arrayOrEmpty).length;
  const names = [schema.properties, schema.dependencies, schema.dependentRequired, schema.dependentSchemas]
    .flatMap((map) => Object.keys(objectOrEmpty(map)))
    .concat(arrayOrEmpty(schema.required).map(String)).length;
  return { ...schema, [STEP_KEYWORD_NAME]: 1 + branches * STEPS_PER_BRANCH + names * STEPS_PER_LOOKUP };
}

function runWithBudget<Result>(validate: () => Result, steps: number): Result | undefined {
  stepsLeft = steps;
  try {
    return validate();
  } catch (error) {
    if (error === EXHAUSTED) return undefined;
    throw error;
  } finally {
    stepsLeft = Infinity;
  }
}

/**
 * Runs `validate`, and returns undefined if it exceeds the budget. Few values need more than the fixed limit,
 * so a value's size is measured only after a first run has exceeded it.
 */
export function validateWithinBudget<Result>(value: Json, validate: () => Result): Result | undefined {
  const fits = runWithBudget(validate, FIXED_LIMITS.validationSteps);
  if (fits !== undefined) return fits;
  const steps = measureJson(value).nodes * STEPS_PER_NODE;
  return steps > FIXED_LIMITS.validationSteps ? runWithBudget(validate, steps) : undefined;
}
