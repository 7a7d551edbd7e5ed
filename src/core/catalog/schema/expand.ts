// Checks an upstream's schema, and turns it into the expanded form that the rest of this folder reads.

import { memoize } from "../../collections.ts";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { FIXED_LIMITS } from "../../manifest/limits.ts";
import { quoted } from "../../text/escape.ts";
import { formatCount, formatNumber } from "../../text/format.ts";
import { measureJson } from "../json-values.ts";
import { type Dialect, dialectOf, translateAssertions } from "./dialects.ts";
import { mapSubschemas, SCHEMA_KEYWORDS } from "./keywords.ts";
import { resolveReference } from "./references.ts";

const { schemaDepth, schemaNodes } = FIXED_LIMITS;
/** The most subschemas in one list, such as an `anyOf`. Ajv's time to compile them is quadratic. */
const MAX_BRANCHES = 1_000;
const TOO_DEEP = `is nested deeper than the limit of ${schemaDepth} levels once its $refs are followed`;

interface ExpandedSchema {
  /**
   * Has only validation keywords, in 2020-12, and each `$ref` is replaced by its target. Targets are shared,
   * not copied.
   */
  schema: JsonObject;
  /**
   * How many subschemas and names it has, counting a `$ref`'s target once for each use. This estimates the
   * work of validating one value.
   */
  nodes: number;
  depth: number;
}

/** A `problem` completes the sentence "The schema …". */
type ExpansionResult = ({ kind: "expanded" } & ExpandedSchema) | { kind: "invalid"; problem: string };

interface ExpansionWalk {
  root: JsonObject;
  dialect: Dialect;
  /** The schemas that are being expanded, from the root down. A `$ref` to one of them is recursive. */
  inProgress: Set<JsonObject>;
  done: Map<JsonObject, ExpandedSchema>;
  problem?: string;
}

/** Says where in a schema something is, for a message: `at its root`, or `at "properties.key"`. */
export function describeSchemaPath(path: readonly string[]): string {
  return path.length === 0 ? "at its root" : `at ${quoted(path.join("."))}`;
}

/** Records the walk's first problem, and returns a placeholder so that the walk can unwind. */
function failWalk(walk: ExpansionWalk, problem: string): ExpandedSchema {
  walk.problem ??= problem;
  return { schema: {}, nodes: 0, depth: 0 };
}

function keywordProblem(written: JsonObject, path: string[]): string | undefined {
  for (const [keyword, value] of Object.entries(written)) {
    if (keyword === "$dynamicRef" || keyword === "$recursiveRef")
      return `has a ${keyword} ${describeSchemaPath(path)}, which can recur`;
    const spec = SCHEMA_KEYWORDS.get(keyword);
    if (spec?.subschemas === "direct" && Array.isArray(value) && value.length > MAX_BRANCHES)
      return `has ${formatCount(value.length, "schema")} in "${keyword}" ${describeSchemaPath(path)}; the limit is ${formatNumber(MAX_BRANCHES)}`;
    if (spec?.fits(value) === false)
      return `is invalid ${describeSchemaPath(path)}: "${keyword}" must be ${spec.expected}`;
  }
  return undefined;
}

function expandReference(walk: ExpansionWalk, written: JsonObject, path: string[]): ExpandedSchema {
  const reference = String(written.$ref);
  const target = resolveReference(walk.root, written);
  const fail = (what: string): ExpandedSchema =>
    failWalk(walk, `has ${what} ${describeSchemaPath(path)}: ${quoted(reference)}`);
  if (target.kind !== "found")
    return fail(target.kind === "remote" ? "a remote $ref" : "a $ref that points at no schema");
  if (typeof target.schema === "boolean") return { schema: { allOf: [target.schema] }, nodes: 1, depth: 1 };
  if (walk.inProgress.has(target.schema)) return fail("a recursive $ref");
  return expand(walk, target.schema, [...path, "$ref"]);
}

function countNames({ required, properties, dependencies, dependentRequired }: JsonObject): number {
  const lists = [required, properties, dependencies, dependentRequired].flatMap((list) =>
    isJsonObject(list) ? Object.values(list) : list,
  );
  return lists.flat().filter((entry) => entry !== undefined && !isJsonObject(entry)).length;
}

function expand(walk: ExpansionWalk, written: JsonObject, path: string[]): ExpandedSchema {
  const known = walk.done.get(written);
  if (known !== undefined) return known;
  const problem =
    walk.problem ?? (walk.inProgress.size >= schemaDepth ? TOO_DEEP : keywordProblem(written, path));
  if (problem !== undefined) return failWalk(walk, problem);

  walk.inProgress.add(written);
  const result: ExpandedSchema = { schema: {}, nodes: 1 + countNames(written), depth: 1 };
  const include = (part: ExpandedSchema): JsonObject => {
    result.nodes += part.nodes;
    result.depth = Math.max(result.depth, part.depth + 1);
    return part.schema;
  };
  const expanded = mapSubschemas(written, (subschema, steps) => {
    const part = expand(walk, subschema, [...path, ...steps]);
    // A definition must be valid, but counts towards the limits only where a `$ref` uses it.
    return steps[0] === "$defs" || steps[0] === "definitions" ? null : include(part);
  });
  result.schema = translateAssertions(expanded, walk.dialect);
  if (written.$ref !== undefined)
    result.schema = intersectSchemas(result.schema, include(expandReference(walk, written, path)));
  walk.inProgress.delete(written);
  walk.done.set(written, result);
  return result;
}

/** A schema that accepts only the values that both of these accept. */
export function intersectSchemas(schema: JsonObject, other: JsonObject): JsonObject {
  return Object.keys(schema).length === 0
    ? other
    : { ...schema, allOf: [other, ...arrayOrEmpty(schema.allOf)] };
}

const expandRoot = memoize((root: JsonObject): ExpansionResult => {
  const invalid = (problem: string): ExpansionResult => ({ kind: "invalid", problem });
  const size = measureJson(root);
  if (size.depth > schemaDepth)
    return invalid(`is nested ${size.depth} levels deep; the limit is ${schemaDepth}`);
  const limit = `the limit is ${formatNumber(schemaNodes)}`;
  if (size.nodes > schemaNodes) return invalid(`has ${formatCount(size.nodes, "node")}; ${limit}`);

  const walk: ExpansionWalk = { root, dialect: dialectOf(root), inProgress: new Set(), done: new Map() };
  const expanded = expand(walk, root, []);
  if (walk.problem !== undefined) return invalid(walk.problem);
  if (expanded.depth > schemaDepth) return invalid(TOO_DEEP);
  if (expanded.nodes > schemaNodes)
    return invalid(`has too many nodes once its $refs are followed; ${limit}`);
  return { kind: "expanded", ...expanded };
});

/**
 * Checks an upstream's schema and expands it. The result has no cycles and is within the limits on depth and
 * size, so it is safe to recurse on.
 */
export function expandSchema(written: Json | undefined): ExpansionResult {
  if (isJsonObject(written)) return expandRoot(written);
  return { kind: "invalid", problem: written === undefined ? "is missing" : "is not a JSON object" };
}
