import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { FIXED_LIMITS } from "../../manifest/limits.ts";
import { memoize } from "../../memoize.ts";
import { count } from "../../text/count.ts";
import { quoted } from "../../text/inert.ts";
import { arrayOrEmpty, measure } from "../values.ts";
import { assertionsOf, type Dialect, dialectOf } from "./dialects.ts";
import { KEYWORDS, mapSubschemas } from "./keywords.ts";
import { resolveReference } from "./references.ts";

const { schemaDepth, schemaNodes } = FIXED_LIMITS;
/** In one `anyOf` or its like. Ajv's time to compile them is quadratic. */
const MOST_BRANCHES = 1_000;
const TOO_DEEP = `is nested deeper than the limit of ${schemaDepth} levels once its $refs are followed`;

interface Expanded {
  /** Only assertions, in 2020-12, with each `$ref` replaced by its target. Targets are shared, not copied. */
  schema: JsonObject;
  /** Subschemas and names in it, a target counted once for each use: the work of validating one value. */
  nodes: number;
  depth: number;
}

/** A `problem` completes the sentence "The schema …". */
type Expansion = ({ kind: "expanded" } & Expanded) | { kind: "invalid"; problem: string };

interface Walk {
  root: JsonObject;
  dialect: Dialect;
  open: Set<JsonObject>;
  done: Map<JsonObject, Expanded>;
  problem?: string;
}

/** Where in a schema, for a message. */
export function placeOf(path: readonly string[]): string {
  return path.length === 0 ? "at its root" : `at ${quoted(path.join("."))}`;
}

function refuse(walk: Walk, problem: string): Expanded {
  walk.problem ??= problem;
  return { schema: {}, nodes: 0, depth: 0 };
}

function keywordProblem(written: JsonObject, path: string[]): string | undefined {
  for (const [keyword, value] of Object.entries(written)) {
    if (keyword === "$dynamicRef" || keyword === "$recursiveRef")
      return `has a ${keyword} ${placeOf(path)}, which can recur`;
    const kind = KEYWORDS.get(keyword);
    if (kind?.holds === "direct" && Array.isArray(value) && value.length > MOST_BRANCHES)
      return `has ${count(value.length, "schema")} in "${keyword}" ${placeOf(path)}; the limit is ${MOST_BRANCHES.toLocaleString("en-US")}`;
    if (kind?.fits(value) === false)
      return `is invalid ${placeOf(path)}: "${keyword}" must be ${kind.expected}`;
  }
  return undefined;
}

function follow(walk: Walk, written: JsonObject, path: string[]): Expanded {
  const reference = String(written.$ref);
  const target = resolveReference(walk.root, written);
  const refused = (what: string): Expanded =>
    refuse(walk, `has ${what} ${placeOf(path)}: ${quoted(reference)}`);
  if (target.kind !== "found")
    return refused(target.kind === "remote" ? "a remote $ref" : "a $ref that points at no schema");
  if (typeof target.schema === "boolean") return { schema: { allOf: [target.schema] }, nodes: 1, depth: 1 };
  if (walk.open.has(target.schema)) return refused("a recursive $ref");
  return expand(walk, target.schema, [...path, "$ref"]);
}

function namesIn({ required, properties, dependencies, dependentRequired }: JsonObject): number {
  const lists = [required, properties, dependencies, dependentRequired].flatMap((list) =>
    isJsonObject(list) ? Object.values(list) : list,
  );
  return lists.flat().filter((entry) => entry !== undefined && !isJsonObject(entry)).length;
}

function expand(walk: Walk, written: JsonObject, path: string[]): Expanded {
  const known = walk.done.get(written);
  if (known !== undefined) return known;
  const problem = walk.problem ?? (walk.open.size >= schemaDepth ? TOO_DEEP : keywordProblem(written, path));
  if (problem !== undefined) return refuse(walk, problem);

  walk.open.add(written);
  const result: Expanded = { schema: {}, nodes: 1 + namesIn(written), depth: 1 };
  const include = (part: Expanded): JsonObject => {
    result.nodes += part.nodes;
    result.depth = Math.max(result.depth, part.depth + 1);
    return part.schema;
  };
  const expanded = mapSubschemas(written, (subschema, steps) => {
    const part = expand(walk, subschema, [...path, ...steps]);
    // A definition must be sound, but costs nothing until it is used.
    return steps[0] === "$defs" || steps[0] === "definitions" ? null : include(part);
  });
  result.schema = assertionsOf(expanded, walk.dialect);
  if (written.$ref !== undefined)
    result.schema = conjoined(result.schema, include(follow(walk, written, path)));
  walk.open.delete(written);
  walk.done.set(written, result);
  return result;
}

export function conjoined(schema: JsonObject, other: JsonObject): JsonObject {
  return Object.keys(schema).length === 0
    ? other
    : { ...schema, allOf: [other, ...arrayOrEmpty(schema.allOf)] };
}

const expandRoot = memoize((root: JsonObject): Expansion => {
  const invalid = (problem: string): Expansion => ({ kind: "invalid", problem });
  const size = measure(root);
  if (size.depth > schemaDepth)
    return invalid(`is nested ${size.depth} levels deep; the limit is ${schemaDepth}`);
  const limit = `the limit is ${schemaNodes.toLocaleString("en-US")}`;
  if (size.nodes > schemaNodes) return invalid(`has ${count(size.nodes, "node")}; ${limit}`);

  const walk: Walk = { root, dialect: dialectOf(root), open: new Set(), done: new Map() };
  const expanded = expand(walk, root, []);
  if (walk.problem !== undefined) return invalid(walk.problem);
  if (expanded.depth > schemaDepth) return invalid(TOO_DEEP);
  if (expanded.nodes > schemaNodes)
    return invalid(`has too many nodes once its $refs are followed; ${limit}`);
  return { kind: "expanded", ...expanded };
});

/** Checks an upstream's schema and restates it. Whatever reads the result may recurse on it. */
export function expandSchema(written: Json | undefined): Expansion {
  if (isJsonObject(written)) return expandRoot(written);
  return { kind: "invalid", problem: written === undefined ? "is missing" : "is not a JSON object" };
}
