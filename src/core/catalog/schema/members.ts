// The schema of a property or an item, gathered from every part of an expanded schema that mentions it.
import { isJsonObject, type Json, type JsonObject, own } from "../../json.ts";
import { memoize } from "../../memoize.ts";
import { arrayOrEmpty, objectOrEmpty } from "../values.ts";
import { linearPattern } from "./patterns.ts";
import { groupsOf, shapeOf } from "./shape.ts";

/** A name, an index, or nothing for a name that the schema does not know. */
type Key = string | number | undefined;

function joined(keyword: "allOf" | "anyOf", found: (Json | undefined)[]): Json | undefined {
  const parts = found.filter((part) => part !== undefined);
  return parts.length > 1 ? { [keyword]: parts } : parts[0];
}

function ownMentions(schema: JsonObject, key: Key): (Json | undefined)[] {
  if (typeof key === "number") return [arrayOrEmpty(schema.prefixItems)[key] ?? schema.items];
  if (key === undefined) return [schema.additionalProperties];
  const named = own(objectOrEmpty(schema.properties), key);
  const matched = Object.entries(objectOrEmpty(schema.patternProperties)).flatMap(
    ([pattern, member]): Json[] => {
      const matches = linearPattern(pattern)?.test(key);
      return matches === false ? [] : [matches ? member : true];
    },
  );
  return named === undefined && matched.length === 0 ? [schema.additionalProperties] : [named, ...matched];
}

function gather(schema: Json, key: Key): Json | undefined {
  if (!isJsonObject(schema)) return undefined;
  const inGroups = groupsOf(schema).map((group) =>
    joined(
      "anyOf",
      group.map((branch) => gather(branch, key)),
    ),
  );
  const rest = typeof key === "number" ? schema.unevaluatedItems : schema.unevaluatedProperties;
  return joined("allOf", [...ownMentions(schema, key), ...inGroups]) ?? rest;
}

const gathered = memoize((_schema: JsonObject) => new Map<Key, Json>());

/** `true` if nothing mentions the member. Remembered under keys that the schema bounds, never a caller. */
export function memberOf(schema: Json, member: string | number): Json {
  if (!isJsonObject(schema)) return true;
  const { names, patterns, tupleLength } = shapeOf(schema);
  const isNamed = typeof member === "string" && names.has(member);
  if (typeof member === "string" && !isNamed && patterns.size > 0) return gather(schema, member) ?? true;

  const nameKey = isNamed ? member : undefined;
  const key = typeof member === "number" ? Math.min(member, tupleLength) : nameKey;
  const known = gathered(schema);
  const found = known.get(key) ?? gather(schema, key) ?? true;
  known.set(key, found);
  return found;
}
