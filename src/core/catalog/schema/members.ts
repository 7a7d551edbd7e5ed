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
import { chargeSteps } from "./step-budget.ts";
import { alternativeGroups, schemaSummary } from "./summary.ts";

/** A property's name, an item's index, or undefined for any property that the schema does not name. */
type MemberKey = string | number | undefined;

type Combinator = "allOf" | "anyOf";

/** Returns `true`, the schema that accepts anything, if nothing applies to the member. */
export type MemberLookup = (schema: Json, member: string | number) => Json;

/**
 * Returns a function that combines schemas, and gives the same object for the same combination. Otherwise each level of
 * a recursive union would multiply the size of its members' schemas.
 */
function schemaCombiner(): (keyword: Combinator, found: (Json | undefined)[]) => Json | undefined {
  const ids = new Map<Json, number>();
  const byKey = new Map<string, JsonObject>();
  const combinations = new Set<Json>();
  const idOf = (part: Json): number => ids.get(part) ?? ids.set(part, ids.size).size - 1;
  return (keyword, found) => {
    const flat = found.flatMap((part) => {
      if (part === undefined) return [];
      return (combinations.has(part) ? objectOrEmpty(part)[keyword] : undefined) ?? part;
    });
    const parts = [...new Set(flat)];
    chargeSteps(flat.length);
    if (parts.length <= 1) return parts[0];
    const key = `${keyword} ${parts.map(idOf).sort()}`;
    const known = byKey.get(key);
    if (known !== undefined) return known;
    // Summarising the combination copies the names of its parts.
    for (const part of parts) chargeSteps(schemaSummary(part).names.size);
    const combination = { [keyword]: parts };
    byKey.set(key, combination);
    combinations.add(combination);
    return combination;
  };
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

/**
 * A lookup remembers its results, and a caller's arguments decide how many there are. So make one for each value or
 * path, and use it within a step budget.
 */
export function createMemberLookup(): MemberLookup {
  const combine = schemaCombiner();
  const results = memoize((_schema: JsonObject) => new Map<MemberKey, Json | undefined>());

  function collect(schema: Json, key: MemberKey): Json | undefined {
    chargeSteps(1);
    if (!isJsonObject(schema)) return undefined;
    const known = results(schema);
    if (known.has(key)) return known.get(key);
    const inGroups = alternativeGroups(schema).map((group) =>
      combine(
        "anyOf",
        group.map((branch) => memberOf(branch, key)),
      ),
    );
    const rest = typeof key === "number" ? schema.unevaluatedItems : schema.unevaluatedProperties;
    const found = combine("allOf", [...directMemberSchemas(schema, key), ...inGroups]) ?? rest;
    known.set(key, found);
    return found;
  }

  /** The members that a schema does not tell apart share one result. */
  function memberOf(schema: Json, member: MemberKey): Json | undefined {
    const { names, patterns, tupleLength } = schemaSummary(schema);
    if (typeof member === "number") return collect(schema, Math.min(member, tupleLength));
    const isDistinct = member !== undefined && (names.has(member) || patterns.size > 0);
    return collect(schema, isDistinct ? member : undefined);
  }

  return (schema, member) => memberOf(schema, member) ?? true;
}
