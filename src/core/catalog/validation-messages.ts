// Turns Ajv's errors into a sentence from which a model can correct its call. It never repeats an argument's
// value.
import type { ErrorObject } from "ajv";
import type { Json, JsonObject } from "../json.ts";
import { arrayOrEmpty } from "../json.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import { escapeLine, quoted } from "../text/escape.ts";
import { formatCount, truncatedList } from "../text/format.ts";
import { didYouMean } from "../text/suggest.ts";
import { schemaSummary } from "./schema/summary.ts";

const MAX_ALTERNATIVES = 3;
const MAX_LIST_LENGTH = 300;

/** Lists as many entries as fit in `MAX_LIST_LENGTH` characters, but at least one, and counts the rest. */
function formatList(entries: Iterable<string>): string {
  const all = [...entries];
  let length = 0;
  const shown = all.filter((entry) => {
    length += entry.length + 2;
    return length === entry.length + 2 || length <= MAX_LIST_LENGTH;
  });
  return truncatedList(all, shown.length);
}

function formatValue(value: Json): string {
  const text = typeof value === "string" ? quoted(value) : escapeLine(JSON.stringify(value));
  return text.length > 140 ? `${escapeLine(text.slice(0, 130))}…` : text;
}

function formatTypes(types: Json[]): string {
  const named = (type: Json): string =>
    type === "null" ? type : `${/^[aio]/.test(String(type)) ? "an" : "a"} ${type}`;
  return [...new Set(types.flat())].map(named).join(" or ");
}

/** For each keyword that can fail, what it requires, given the keyword's value in the schema. */
const REQUIREMENTS: Record<string, (limit: Json) => string> = {
  type: (types) => `must be ${formatTypes([types])}`,
  const: (value) => `must be ${formatValue(value)}`,
  enum: (values) => `must be one of ${formatList(arrayOrEmpty(values).map(formatValue)) || "no values"}`,
  pattern: (pattern) => `must match the pattern ${formatValue(pattern)}`,
  minimum: (limit) => `must be at least ${limit}`,
  maximum: (limit) => `must be at most ${limit}`,
  exclusiveMinimum: (limit) => `must be more than ${limit}`,
  exclusiveMaximum: (limit) => `must be less than ${limit}`,
  multipleOf: (step) => `must be a multiple of ${step}`,
  minLength: (limit) => `must have at least ${formatCount(Number(limit), "character")}`,
  maxLength: (limit) => `must have at most ${formatCount(Number(limit), "character")}`,
  minItems: (limit) => `must have at least ${formatCount(Number(limit), "item")}`,
  maxItems: (limit) => `must have at most ${formatCount(Number(limit), "item")}`,
  minProperties: (limit) => `must have at least ${formatCount(Number(limit), "key")}`,
  maxProperties: (limit) => `must have at most ${formatCount(Number(limit), "key")}`,
  uniqueItems: () => "must not repeat an item",
  items: () => "must have fewer items",
  oneOf: () => "must fit exactly one of the forms in the schema, not several",
  not: () => "must not have the form that the schema excludes",
  validationSteps: () =>
    `must be smaller: checking them against this schema is over the limit of ${formatCount(FIXED_LIMITS.validationSteps, "step")}`,
  "false schema": () => "must be left out",
};

function errorPath({ instancePath }: ErrorObject): string[] {
  return instancePath
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function describeArgument(path: readonly string[]): string {
  return path.length === 0 ? "the arguments" : `the argument ${quoted(path.join("."))}`;
}

function describeError(error: ErrorObject): string {
  const { keyword, params, propertyName } = error;
  const path = errorPath(error);
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) return `${describeArgument([...path, extra])} must be left out`;
  if (params.missingProperty !== undefined) {
    const condition = params.property === undefined ? "" : ` with ${quoted(params.property)}`;
    return `${describeArgument([...path, params.missingProperty])} is required${condition}`;
  }
  const subject =
    propertyName === undefined
      ? describeArgument(path)
      : `the name of ${describeArgument([...path, propertyName])}`;
  return `${subject} ${REQUIREMENTS[keyword]?.(error.schema as Json) ?? `must satisfy the schema's "${keyword}"`}`;
}

/**
 * Ajv reports an error for each alternative that failed. This keeps the errors of those that came closest: it
 * drops alternatives of another type, and sorts those with another `const` (the tag of a union) last. If
 * every alternative has another type, the result is one error that lists their types.
 */
function closestErrors(errors: ErrorObject[]): ErrorObject[] {
  const last = errors.at(-1);
  if (last === undefined || last.params.passingSchemas) return errors.slice(-1);
  const causes = errors.filter(({ keyword }) => !["anyOf", "oneOf", "if", "propertyNames"].includes(keyword));
  const near = causes.filter((error) => error.keyword !== "type" || error.instancePath !== last.instancePath);
  // In a tree of tagged unions, the tags above the deepest one have each fitted some alternative.
  const rank = (error: ErrorObject): number =>
    error.keyword === "const" ? 1 / (1 + error.instancePath.length) : 0;
  if (near.length > 0) return near.sort((a, b) => rank(a) - rank(b));
  return causes.length === 0
    ? [last]
    : [{ ...last, keyword: "type", schema: causes.flatMap(({ schema }) => schema) }];
}

export function undeclaredArgumentMessage(
  path: readonly string[],
  name: string,
  declared: ReadonlySet<string>,
): string {
  const owner = path.length === 0 ? "The tool" : quoted(path.join("."));
  const takes = ` ${owner} takes ${formatList([...declared].map(quoted)) || "no named arguments"}.`;
  return `The argument ${quoted([...path, name].join("."))} is not declared.${didYouMean(name, declared) || takes}`;
}

export function invalidArgumentsMessage(errors: ErrorObject[]): string {
  const causes = closestErrors(errors);
  const [first] = causes;
  if (first === undefined) return "The arguments could not be checked against the tool's schema.";
  if (causes.length === 1 && first.keyword === "additionalProperties") {
    const { names } = schemaSummary(first.parentSchema as JsonObject);
    const name: string = first.params.additionalProperty;
    if (!names.has(name)) return undeclaredArgumentMessage(errorPath(first), name, names);
  }
  const clauses = [...new Set(causes.slice(0, 100).map(describeError))];
  const more = clauses.length > MAX_ALTERNATIVES ? ", or it must fit another of the forms in the schema" : "";
  return `T${clauses.slice(0, MAX_ALTERNATIVES).join(", or ").slice(1)}${more}.`;
}
