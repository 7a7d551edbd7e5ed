// Checks an upstream's schema, and turns it into the expanded form that the rest of this folder reads.

import { memoize } from "../../collections.ts";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { FIXED_LIMITS } from "../../manifest/limits.ts";
import { quoted } from "../../text/escape.ts";
import { formatCount, formatNumber } from "../../text/format.ts";
import { measureJson } from "../json-values.ts";
import { type Dialect, dialectOf, translateAssertions } from "./dialects.ts";
import { mapSubschemas, SCHEMA_KEYWORDS } from "./keywords.ts";
import { rewriteLeftovers } from "./leftovers.ts";
import { findLinkProblem } from "./link-limits.ts";
import { isRecursive, setLinkTarget } from "./recursion.ts";
import { resolveReference } from "./references.ts";

const { schemaDepth, schemaNodes } = FIXED_LIMITS;
/** The most subschemas in one list, such as an `anyOf`. Ajv's time to compile them is quadratic. */
const MAX_BRANCHES = 1_000;
const TOO_DEEP = `is nested deeper than the limit of ${schemaDepth} levels once its $refs are followed`;
const NODE_LIMIT = `the limit is ${formatNumber(schemaNodes)}`;
const TOO_MANY_NODES = `has too many nodes once its $refs are followed; ${NODE_LIMIT}`;

interface ExpandedSchema {
  /**
   * Has only validation keywords, in 2020-12, and each `$ref` is replaced by its target. Targets are shared,
   * not copied. In a recursive schema each `$ref` is a link instead (see recursion.ts).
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
type ExpansionResult =
  | ({ kind: "expanded"; recursive: boolean; leftovers: Leftover[] } & ExpandedSchema)
  | { kind: "invalid"; problem: string };

/** A keyword that leftovers.ts rewrote. */
interface Leftover {
  keyword: string;
  path: string[];
}

/** One target of the `$ref`s of a recursive schema. */
interface Definition {
  /** Its key in the `$defs` of the expanded schema. */
  name: string;
  link: JsonObject;
  /** The first `$ref` to it, and where that is. */
  reference: string;
  path: string[];
}

interface ExpansionWalk {
  root: JsonObject;
  dialect: Dialect;
  /** How many schemas are being expanded, from the root down. */
  depth: number;
  /** Only for a recursive schema: each target that a `$ref` has named so far. */
  definitions: Map<JsonObject, Definition> | undefined;
  leftovers: Leftover[];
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
      return `has a ${keyword} ${describeSchemaPath(path)}, which is not supported`;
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
  if (walk.definitions === undefined) return expand(walk, target.schema, [...path, "$ref"]);

  const name = `${reference.slice(-64).split(/\W/).at(-1) || "root"}-${walk.definitions.size + 1}`;
  const definition = walk.definitions.get(target.schema) ?? {
    name,
    link: { $ref: `#/$defs/${name}` },
    reference,
    path,
  };
  walk.definitions.set(target.schema, definition);
  return { schema: definition.link, nodes: 1, depth: 1 };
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
  const { schema, keywords } = rewriteLeftovers(written);
  const problem = walk.problem ?? (walk.depth >= schemaDepth ? TOO_DEEP : keywordProblem(schema, path));
  if (problem !== undefined) return failWalk(walk, problem);

  for (const keyword of keywords) walk.leftovers.push({ keyword, path });
  walk.depth += 1;
  const result: ExpandedSchema = { schema: {}, nodes: 1 + countNames(schema), depth: 1 };
  const include = (part: ExpandedSchema): JsonObject => {
    result.nodes += part.nodes;
    result.depth = Math.max(result.depth, part.depth + 1);
    return part.schema;
  };
  const expanded = mapSubschemas(schema, (subschema, steps) => {
    const part = expand(walk, subschema, [...path, ...steps]);
    // A definition must be valid, but counts towards the limits only where a `$ref` uses it.
    return steps[0] === "$defs" || steps[0] === "definitions" ? null : include(part);
  });
  result.schema = translateAssertions(expanded, walk.dialect);
  if (schema.$ref !== undefined)
    result.schema = intersectSchemas(result.schema, include(expandReference(walk, written, path)));
  walk.depth -= 1;
  walk.done.set(written, result);
  return result;
}

/** A schema that accepts only the values that both of these accept. */
export function intersectSchemas(schema: JsonObject, other: JsonObject): JsonObject {
  return Object.keys(schema).length === 0
    ? other
    : { ...schema, allOf: [other, ...arrayOrEmpty(schema.allOf)] };
}

function linkProblem({ done, definitions }: ExpansionWalk): string | undefined {
  const found = findLinkProblem(Array.from(done.values(), ({ schema }) => schema));
  if (found?.kind !== "loop") return found && (found.kind === "deep" ? TOO_DEEP : TOO_MANY_NODES);
  const reference =
    [...(definitions?.values() ?? [])].find(({ link }) => link === found.link)?.reference ?? "";
  return `has a $ref that leads back to itself without going into a property or an item: ${quoted(reference)}`;
}

/** Expands each target of a recursive schema once, into the root's `$defs`, and points the links at them. */
function expandDefinitions(walk: ExpansionWalk, root: ExpandedSchema): ExpandedSchema {
  const $defs: JsonObject = {};
  let { nodes, depth } = root;
  // The map grows while it is read.
  for (const [target, { name, link, path }] of walk.definitions ?? []) {
    const expanded = expand(walk, target, [...path.slice(-schemaDepth), "$ref"]);
    setLinkTarget(link, expanded.schema);
    $defs[name] = expanded.schema;
    nodes += expanded.nodes;
    depth = Math.max(depth, expanded.depth);
  }
  walk.problem ??= linkProblem(walk);
  const isLink = root.schema.$ref !== undefined;
  return { schema: isLink ? { allOf: [root.schema], $defs } : { ...root.schema, $defs }, nodes, depth };
}

const expandRoot = memoize((root: JsonObject): ExpansionResult => {
  const invalid = (problem: string): ExpansionResult => ({ kind: "invalid", problem });
  const size = measureJson(root);
  if (size.depth > schemaDepth)
    return invalid(`is nested ${size.depth} levels deep; the limit is ${schemaDepth}`);
  if (size.nodes > schemaNodes) return invalid(`has ${formatCount(size.nodes, "node")}; ${NODE_LIMIT}`);

  const recursive = isRecursive(root);
  const walk: ExpansionWalk = {
    root,
    dialect: dialectOf(root),
    depth: 0,
    definitions: recursive ? new Map() : undefined,
    leftovers: [],
    done: new Map(),
  };
  const top = expand(walk, root, []);
  const expanded = recursive ? expandDefinitions(walk, top) : top;
  if (walk.problem !== undefined) return invalid(walk.problem);
  if (expanded.depth > schemaDepth) return invalid(TOO_DEEP);
  if (expanded.nodes > schemaNodes) return invalid(TOO_MANY_NODES);
  return { kind: "expanded", recursive, leftovers: walk.leftovers, ...expanded };
});

/**
 * Checks an upstream's schema and expands it. The result has no cycles and is within the limits on depth and
 * size, so it is safe to recurse on. So is following its links, as long as that stays on one value.
 */
export function expandSchema(written: Json | undefined): ExpansionResult {
  if (isJsonObject(written)) return expandRoot(written);
  return { kind: "invalid", problem: written === undefined ? "is missing" : "is not a JSON object" };
}
