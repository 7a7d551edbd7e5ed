// Summarises the types and property names that an expanded schema declares, across its `allOf`, `anyOf` and
// other combinators. A name counts as declared if any alternative declares it. Deciding which alternative a
// value fits is left to the validator.

import { memoize } from "../../collections.ts";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../../json.ts";
import { linearPattern } from "./patterns.ts";
import { linkTarget } from "./recursion.ts";

/**
 * Whether an object may have properties that the schema does not name. `open`: the schema explicitly allows
 * them. `closed`: it forbids them, or names some in `properties` and says nothing about others. `silent`: it
 * has no `properties` either, so the object is a free-form map. `empty`: it has only `properties: {}`, which
 * `isClosed` reads by where it is.
 */
type Openness = "open" | "closed" | "silent" | "empty";

export interface SchemaSummary {
  /** Undefined if any type is allowed. */
  types: readonly string[] | undefined;
  openness: Openness;
  names: ReadonlySet<string>;
  /** The keys of its `patternProperties`. */
  patterns: ReadonlySet<string>;
  /** From this index on, all items have one schema. */
  tupleLength: number;
}

const ANYTHING: SchemaSummary = {
  types: undefined,
  openness: "silent",
  names: new Set(),
  patterns: new Set(),
  tupleLength: 0,
};
const NOTHING: SchemaSummary = { ...ANYTHING, types: [] };

/**
 * The subschemas that apply to the same value as `schema`, in groups. A valid value fits at least one in each
 * group.
 */
export function alternativeGroups(schema: JsonObject): Json[][] {
  const dependents = [schema.dependentSchemas, schema.dependencies].flatMap((map) =>
    Object.values(objectOrEmpty(map)),
  );
  const conditional = schema.if === undefined ? [] : [[schema.then ?? true, schema.else ?? true]];
  const target = linkTarget(schema);
  return [
    ...(target === undefined ? [] : [[target]]),
    ...arrayOrEmpty(schema.allOf).map((part) => [part]),
    ...[schema.anyOf, schema.oneOf].filter((branches) => Array.isArray(branches)),
    ...conditional,
    ...[schema.if, ...dependents].filter(isJsonObject).map((part) => [part, true]),
  ];
}

export function jsonSchemaType(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export function allowsType(types: SchemaSummary["types"], type: string): boolean {
  return types === undefined || types.includes(type) || (type === "integer" && types.includes("number"));
}

function ownTypes(schema: JsonObject): SchemaSummary["types"] {
  // zod writes an optional value as `anyOf: [{ not: {} }, …]`.
  if (schema.not === true || (isJsonObject(schema.not) && Object.keys(schema.not).length === 0)) return [];
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  return Array.isArray(values) ? [...new Set(values.map(jsonSchemaType))] : undefined;
}

function unionOfTypes(summaries: SchemaSummary[]): SchemaSummary["types"] {
  if (summaries.some((summary) => summary.types === undefined)) return undefined;
  return [...new Set(summaries.flatMap((summary) => summary.types ?? []))];
}

function intersectTypes(a: SchemaSummary["types"], b: SchemaSummary["types"]): SchemaSummary["types"] {
  if (a === undefined || b === undefined) return a ?? b;
  return [...new Set([...a, ...b])].filter((type) => allowsType(a, type) && allowsType(b, type));
}

function ownOpenness(schema: JsonObject): Openness {
  const others = schema.additionalProperties ?? schema.unevaluatedProperties;
  if (others !== undefined) return others === false ? "closed" : "open";
  if (schema.properties === undefined) return "silent";
  return Object.keys(objectOrEmpty(schema.properties)).length === 0 ? "empty" : "closed";
}

function unionOfOpenness(summaries: SchemaSummary[]): Openness {
  const found = summaries
    .filter((summary) => allowsType(summary.types, "object"))
    .map((summary) => summary.openness);
  return (["open", "silent", "empty"] as const).find((openness) => found.includes(openness)) ?? "closed";
}

function intersectOpenness(a: Openness, b: Openness): Openness {
  return (
    (["open", "closed", "empty"] as const).find((openness) => openness === a || openness === b) ?? "silent"
  );
}

const summariseObject = memoize((schema: JsonObject): SchemaSummary => {
  const groups = alternativeGroups(schema).map((group) => group.map(schemaSummary));
  const parts = groups.flat();
  const names = [
    ...Object.keys(objectOrEmpty(schema.properties)),
    ...arrayOrEmpty(schema.required).map(String),
  ];
  const patterns = Object.keys(objectOrEmpty(schema.patternProperties));
  return {
    types: groups.map(unionOfTypes).reduce(intersectTypes, ownTypes(schema)),
    openness: groups.map(unionOfOpenness).reduce(intersectOpenness, ownOpenness(schema)),
    names: new Set([...names, ...parts.flatMap((part) => [...part.names])]),
    patterns: new Set([...patterns, ...parts.flatMap((part) => [...part.patterns])]),
    tupleLength: parts.reduce(
      (longest, part) => Math.max(longest, part.tupleLength),
      arrayOrEmpty(schema.prefixItems).length,
    ),
  };
});

export function schemaSummary(schema: Json): SchemaSummary {
  if (isJsonObject(schema)) return summariseObject(schema);
  return schema === false ? NOTHING : ANYTHING;
}

/**
 * Whether an object takes only the properties that its schema declares. At the root, `properties: {}` is how servers
 * say that a tool takes no arguments. Below it, it is how they write a free-form map.
 */
export function isClosed({ openness }: SchemaSummary, level: "root" | "nested"): boolean {
  return openness === "closed" || (openness === "empty" && level === "root");
}

/**
 * Whether the schema declares a property, by name or by pattern. A pattern that RE2 cannot run is assumed to
 * match.
 */
export function declaresProperty({ names, patterns }: SchemaSummary, name: string): boolean {
  return names.has(name) || [...patterns].some((pattern) => linearPattern(pattern)?.test(name) ?? true);
}
