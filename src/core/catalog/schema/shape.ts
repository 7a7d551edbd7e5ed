// What an expanded schema declares about a value, with its combinators seen through. A name counts as
// declared if any alternative declares it: which alternative a value fits is the validator's business.
import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { memoize } from "../../memoize.ts";
import { arrayOrEmpty, objectOrEmpty } from "../values.ts";
import { linearPattern } from "./patterns.ts";

/** `open`: other names are allowed in so many words. `silent`: no `properties`, so a free-form map too. */
type Openness = "open" | "closed" | "silent";

export interface Shape {
  /** Nothing if any type will do. */
  types: readonly string[] | undefined;
  openness: Openness;
  names: ReadonlySet<string>;
  /** The keys of its `patternProperties`. */
  patterns: ReadonlySet<string>;
  /** From this index on, all items have one schema. */
  tupleLength: number;
}

const ANYTHING: Shape = {
  types: undefined,
  openness: "silent",
  names: new Set(),
  patterns: new Set(),
  tupleLength: 0,
};
const NOTHING: Shape = { ...ANYTHING, types: [] };

/** Groups of schemas for the same value. The value fits at least one schema of each group. */
export function groupsOf(schema: JsonObject): Json[][] {
  const dependents = [schema.dependentSchemas, schema.dependencies].flatMap((map) =>
    Object.values(objectOrEmpty(map)),
  );
  const conditional = schema.if === undefined ? [] : [[schema.then ?? true, schema.else ?? true]];
  return [
    ...arrayOrEmpty(schema.allOf).map((part) => [part]),
    ...[schema.anyOf, schema.oneOf].filter((branches) => Array.isArray(branches)),
    ...conditional,
    ...[schema.if, ...dependents].filter(isJsonObject).map((part) => [part, true]),
  ];
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export function canBe(types: Shape["types"], type: string): boolean {
  return types === undefined || types.includes(type) || (type === "integer" && types.includes("number"));
}

function ownTypes(schema: JsonObject): Shape["types"] {
  // zod writes an optional value as `anyOf: [{ not: {} }, …]`.
  if (schema.not === true || (isJsonObject(schema.not) && Object.keys(schema.not).length === 0)) return [];
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  return Array.isArray(values) ? [...new Set(values.map(typeOf))] : undefined;
}

function eitherTypes(shapes: Shape[]): Shape["types"] {
  if (shapes.some((shape) => shape.types === undefined)) return undefined;
  return [...new Set(shapes.flatMap((shape) => shape.types ?? []))];
}

function bothTypes(a: Shape["types"], b: Shape["types"]): Shape["types"] {
  if (a === undefined || b === undefined) return a ?? b;
  return [...new Set([...a, ...b])].filter((type) => canBe(a, type) && canBe(b, type));
}

function ownOpenness(schema: JsonObject): Openness {
  const others = schema.additionalProperties ?? schema.unevaluatedProperties;
  if (others !== undefined) return others === false ? "closed" : "open";
  return schema.properties === undefined ? "silent" : "closed";
}

function eitherOpenness(shapes: Shape[]): Openness {
  const found = shapes.filter((shape) => canBe(shape.types, "object")).map((shape) => shape.openness);
  if (found.includes("open")) return "open";
  return found.includes("silent") ? "silent" : "closed";
}

function bothOpenness(a: Openness, b: Openness): Openness {
  return a === "silent" || b === "open" ? b : a;
}

const shapeOfObject = memoize((schema: JsonObject): Shape => {
  const groups = groupsOf(schema).map((group) => group.map(shapeOf));
  const parts = groups.flat();
  const names = [
    ...Object.keys(objectOrEmpty(schema.properties)),
    ...arrayOrEmpty(schema.required).map(String),
  ];
  const patterns = Object.keys(objectOrEmpty(schema.patternProperties));
  return {
    types: groups.map(eitherTypes).reduce(bothTypes, ownTypes(schema)),
    openness: groups.map(eitherOpenness).reduce(bothOpenness, ownOpenness(schema)),
    names: new Set([...names, ...parts.flatMap((part) => [...part.names])]),
    patterns: new Set([...patterns, ...parts.flatMap((part) => [...part.patterns])]),
    tupleLength: parts.reduce(
      (most, part) => Math.max(most, part.tupleLength),
      arrayOrEmpty(schema.prefixItems).length,
    ),
  };
});

export function shapeOf(schema: Json): Shape {
  if (isJsonObject(schema)) return shapeOfObject(schema);
  return schema === false ? NOTHING : ANYTHING;
}

/** By name or by pattern. A pattern that cannot be run here might match. */
export function declares({ names, patterns }: Shape, name: string): boolean {
  return names.has(name) || [...patterns].some((pattern) => linearPattern(pattern)?.test(name) ?? true);
}
