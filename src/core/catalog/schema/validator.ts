// Compiles an upstream's schema with Ajv, set up so that no schema or value can crash or stall the process.
import { Ajv2020, type ErrorObject, type FuncKeywordDefinition, type Options } from "ajv/dist/2020.js";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
  objectOrEmpty,
  ownValue,
  roundNumbers,
  unroundedItems,
} from "../../json.ts";
import { memoizeByDigest } from "../digests.ts";
import { equalityKey } from "../json-values.ts";
import { expandSchema, intersectSchemas } from "./expand.ts";
import { eachSubschema, mapSubschemas } from "./keywords.ts";
import { linearPattern } from "./patterns.ts";
import { relaxSchema } from "./relax.ts";
import { chargeForText, STEP_KEYWORD, validateWithinBudget, withStepCost } from "./step-budget.ts";
import { allowsType, schemaSummary } from "./summary.ts";

export interface SchemaValidator {
  /** The schema as `expandSchema` returns it. */
  schema: JsonObject;
  /**
   * Undefined if the value is valid. Otherwise the first error, preceded by the errors of any alternatives
   * that were tried. The list is empty if validation itself failed.
   */
  findErrors(value: Json): ErrorObject[] | undefined;
}

const PROPERTIES_PER_BATCH = 100;
export const OVER_BUDGET_ERROR: ErrorObject = {
  keyword: "validationSteps",
  instancePath: "",
  schemaPath: "",
  params: {},
};

/** `equalityKey`, with its cost charged to the step budget. */
const meteredEqualityKey = (value: Json): string | undefined => chargeForText(equalityKey(value));

function regExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const linear = linearPattern(pattern);
  // Ajv tells patterns apart by `toString`.
  return { test: (text) => linear?.test(chargeForText(text)) === true, toString: () => pattern };
}
regExp.code = "re2js";

const AJV_OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  verbose: true,
  messages: false,
  logger: false,
  loopRequired: 8,
  inlineRefs: false,
  code: { regExp, optimize: false },
};

function isAmong(values: Json[]): (value: Json) => boolean {
  const isScalar = (value: Json): boolean => typeof value !== "object" || value === null;
  const scalars = new Set(values.filter(isScalar));
  const others = new Set(values.filter((value) => !isScalar(value)).map(equalityKey));
  return (value) =>
    isScalar(value) ? scalars.has(value) : others.size > 0 && others.has(meteredEqualityKey(value));
}

function isMultiple(value: number, step: number): boolean {
  const quotient = value / step;
  if (Number.isInteger(step)) return value % step === 0;
  return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 2 * Number.EPSILON;
}

// These replace Ajv's own keywords, which compare items pairwise (in quadratic time), throw on a key named
// `valueOf`, and say that 19.99 is not a multiple of 0.01.
const REPLACED_KEYWORDS: (FuncKeywordDefinition & { keyword: string })[] = [
  { keyword: "enum", compile: isAmong },
  { keyword: "const", compile: (value: Json) => isAmong([value]) },
  {
    keyword: "multipleOf",
    type: "number",
    compile: (step: number) => (value: number) => isMultiple(value, step),
  },
  {
    keyword: "uniqueItems",
    type: "array",
    compile: (unique: boolean) => (items: Json[]) =>
      !unique || new Set(unroundedItems(items).map(meteredEqualityKey)).size === items.length,
  },
];

/**
 * Ajv ignores `__proto__` in `properties`, so its schema is repeated under a pattern that matches that name.
 */
function withProtoAsPattern(schema: JsonObject): JsonObject {
  const proto = ownValue(objectOrEmpty(schema.properties), "__proto__");
  if (proto === undefined) return schema;
  return {
    ...schema,
    patternProperties: { "^(?:__proto__)$": proto, ...objectOrEmpty(schema.patternProperties) },
  };
}

/**
 * Splits a long `properties` into batches. Ajv's code nests one level for each property, so thousands in one
 * place would overflow the stack.
 */
function withPropertiesInBatches(schema: JsonObject): JsonObject {
  const properties = objectOrEmpty(schema.properties);
  const entries = Object.entries(properties);
  if (entries.length <= PROPERTIES_PER_BATCH) return schema;
  const batches = Array.from({ length: Math.ceil(entries.length / PROPERTIES_PER_BATCH) }, (_, index) => ({
    properties: Object.fromEntries(
      entries.slice(index * PROPERTIES_PER_BATCH, (index + 1) * PROPERTIES_PER_BATCH),
    ),
  }));
  return intersectSchemas({ ...schema, properties: mapValues(properties, () => true) }, { allOf: batches });
}

/**
 * Puts the properties that hold no object or array first. The alternatives of a recursive union then fail on their tag,
 * and not after each has checked the whole tree below it, which takes time exponential in the tree's depth.
 */
function withScalarsFirst(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.properties)) return schema;
  const rank = ([, property]: [string, Json]): number => {
    const { types } = schemaSummary(property);
    return Number(allowsType(types, "object") || allowsType(types, "array"));
  };
  const entries = Object.entries(schema.properties).sort((a, b) => rank(a) - rank(b));
  return { ...schema, properties: Object.fromEntries(entries) };
}

/** Ajv checks `allOf` first, and a type may inherit its children there. So its tags are repeated ahead of that. */
function withTagsBeforeBases(schema: JsonObject): JsonObject {
  if (!Array.isArray(schema.allOf)) return schema;
  const tags = [schema, ...schema.allOf]
    .flatMap((part) => Object.entries(objectOrEmpty(objectOrEmpty(part).properties)))
    .flatMap(([name, property]) =>
      Object.entries(objectOrEmpty(property))
        .filter(([keyword]) => keyword === "const" || keyword === "enum")
        .map(([keyword, value]) => ({ properties: { [name]: { [keyword]: value } } })),
    );
  return { ...schema, allOf: [...tags, ...schema.allOf] };
}

/** Links can be followed only before they are copied, so this comes before any other change. */
function withTagsFirst(schema: JsonObject): JsonObject {
  return withTagsBeforeBases(mapSubschemas(withScalarsFirst(schema), withTagsFirst));
}

function prepareForAjv(schema: JsonObject): JsonObject {
  return withStepCost(withPropertiesInBatches(withProtoAsPattern(mapSubschemas(schema, prepareForAjv))));
}

/**
 * Only a schema with these keywords needs Ajv to track what it has evaluated. Tracking is turned off for the
 * others, because it makes Ajv try every alternative, and sometimes throw.
 */
function usesUnevaluated(root: JsonObject): boolean {
  let uses = false;
  eachSubschema(root, (schema) => {
    uses ||= schema.unevaluatedProperties !== undefined || schema.unevaluatedItems !== undefined;
  });
  return uses;
}

function compileWithAjv(schema: JsonObject, recursive: boolean): SchemaValidator {
  // Each schema gets its own Ajv. An instance keeps everything that it has compiled, so a shared one would
  // grow past the cache's limit.
  const ajv = new Ajv2020(AJV_OPTIONS);
  ajv.opts.unevaluated = usesUnevaluated(schema);
  for (const definition of REPLACED_KEYWORDS)
    ajv.removeKeyword(definition.keyword).addKeyword({ ...definition, errors: false });
  ajv.addKeyword(STEP_KEYWORD);
  const validate = ajv.compile(prepareForAjv(relaxSchema(recursive ? withTagsFirst(schema) : schema)));
  // V8 fully parses generated code only when it first runs. Run it now, so that code which is too deep fails
  // here and not during a call.
  validate(null);
  const findErrors = (value: Json): ErrorObject[] | undefined => {
    const rounded = roundNumbers(value);
    const fits = validateWithinBudget(rounded, () => validate(rounded));
    if (fits === undefined) return [OVER_BUDGET_ERROR];
    return fits ? undefined : (validate.errors ?? []);
  };
  return { schema, findErrors: (value) => tryOr(() => findErrors(value), []) };
}

/**
 * Catches a stack overflow, which a deep value or the code that Ajv generates can cause. In every use, the
 * fallback refuses the value or the schema.
 */
export function tryOr<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}

const compileOnce = memoizeByDigest(4_000, (written): { validator?: SchemaValidator | undefined } => {
  const expansion = expandSchema(written);
  return expansion.kind === "invalid"
    ? {}
    : { validator: tryOr(() => compileWithAjv(expansion.schema, expansion.recursive), undefined) };
});

/**
 * Compiles on first use. Returns undefined if the schema is invalid or cannot be compiled, in which case
 * `inspectTool` reports a problem.
 */
export function schemaValidator(written: Json | undefined): SchemaValidator | undefined {
  return isJsonObject(written) ? compileOnce(written).validator : undefined;
}
