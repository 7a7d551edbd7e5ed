// Finds the schema of one member of a value (a property or an array item), by combining every part of an
// expanded schema that applies to that member.

import { memoize } from "../../collections.ts";
import {
  arrayOrEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  ownValue,
} from "../../json.ts";
import { linearPattern } from "./patterns.ts";
import { alternativeGroups, schemaSummary } from "./summary.ts";

/** A property's name, an item's index, or undefined for any property that the schema does not name. */
type MemberKey = string | number | undefined;

function combine(keyword: "allOf" | "anyOf", found: (Json | undefined)[]): Json | undefined {
  const parts = found.filter((part) => part !== undefined);
  return parts.length > 1 ? { [keyword]: parts } : parts[0];
}

function directMemberSchemas(schema: JsonObject, key: MemberKey): (Json | undefined)[] {
  if (typeof key === "number") return [arrayOrEmpty(schema.prefixItems)[key] ?? schema.items];
  if (key === undefined) return [schema.additionalProperties];
  const named = ownValue(objectOrEmpty(schema.properties), key);
  const matched = Object.entries(objectOrEmpty(schema.patternProperties)).flatMap(
    ([pattern, member]): Json[] => {
      const matches = linearPattern(pattern)?.test(key);
      return matches === false ? [] : [matches ? member : true];
    },
  );
  return named === undefined && matched.length === 0 ? [schema.additionalProperties] : [named, ...matched];
}

function collectMemberSchema(schema: Json, key: MemberKey): Json | undefined {
  if (!isJsonObject(schema)) return undefined;
  const inGroups = alternativeGroups(schema).map((group) =>
    combine(
      "anyOf",
      group.map((branch) => collectMemberSchema(branch, key)),
    ),
  );
  const rest = typeof key === "number" ? schema.unevaluatedItems : schema.unevaluatedProperties;
  return combine("allOf", [...directMemberSchemas(schema, key), ...inGroups]) ?? rest;
}

const memberCache = memoize((_schema: JsonObject) => new Map<MemberKey, Json>());

/**
 * Returns `true`, the schema that accepts anything, if nothing applies to the member. Results are cached only
 * under names and indexes that the schema has, so a caller's arguments cannot make the cache grow.
 */
export function memberSchema(schema: Json, member: string | number): Json {
  if (!isJsonObject(schema)) return true;
  const { names, patterns, tupleLength } = schemaSummary(schema);
  const isNamed = typeof member === "string" && names.has(member);
  if (typeof member === "string" && !isNamed && patterns.size > 0)
    return collectMemberSchema(schema, member) ?? true;

  const nameKey = isNamed ? member : undefined;
  const key = typeof member === "number" ? Math.min(member, tupleLength) : nameKey;
  const cache = memberCache(schema);
  const found = cache.get(key) ?? collectMemberSchema(schema, key) ?? true;
  cache.set(key, found);
  return found;
}
