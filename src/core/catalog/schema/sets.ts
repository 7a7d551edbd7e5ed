// Some lists in a schema are sets, such as `required`, and a server that builds one from a hash set lists it in
// another order after each restart. Lists in data, such as a `default`, and tuples keep their order.
import { appendTo, memoize, sortedBy } from "../../collections.ts";
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, mapValues, valueAt } from "../../json.ts";
import { eachValue, equalityKey } from "../json-values.ts";
import { mapSubschemas, subschemaAt } from "./keywords.ts";
import { pointerSteps } from "./references.ts";

const SET_KEYWORDS = ["required", "enum", "type", "allOf", "anyOf", "oneOf"];
const MAPS_OF_SETS = ["dependentRequired", "dependencies"];

/** `steps` lead from the schema to the set. */
type SetMapper = (members: Json[], steps: string[]) => Json[];

/**
 * The keywords that a `$ref` names a member of by its index, such as `anyOf` in `#/properties/a/anyOf/0`. Reordering
 * their subschemas can change what the `$ref` means.
 */
function indexedKeywords(...roots: JsonObject[]): Set<string | undefined> {
  const keywords = new Set<string | undefined>();
  eachValue(roots, (value, _, key) => {
    const steps = key === "$ref" && typeof value === "string" ? pointerSteps(value) : [];
    for (const [index, step] of steps.entries()) if (/^\d+$/.test(step)) keywords.add(steps[index - 1]);
  });
  return keywords;
}

/** A copy of one schema object with `mapper` applied to each of its own sets. */
function mapSets(schema: JsonObject, indexed: Set<string | undefined>, mapper: SetMapper): JsonObject {
  const isTarget = (member: Json): boolean => isJsonObject(member) || typeof member === "boolean";
  const at = (value: Json, ...steps: string[]): Json =>
    Array.isArray(value) && !(indexed.has(steps[0]) && value.some(isTarget)) ? mapper(value, steps) : value;
  return mapValues(schema, (value, keyword) => {
    if (SET_KEYWORDS.includes(keyword)) return at(value, keyword);
    const hasSets = MAPS_OF_SETS.includes(keyword) && isJsonObject(value);
    return hasSets ? mapValues(value, (names, name) => at(names, keyword, name)) : value;
  });
}

const keyOf = (value: Json): string => equalityKey(value) ?? "";

/** Returns a function that sorts the sets of a schema, and of all its subschemas. */
function setSorter(indexed: Set<string | undefined>): (schema: JsonObject) => JsonObject {
  const sort = memoize(
    (schema: JsonObject): JsonObject =>
      mapSets(mapSubschemas(schema, sort), indexed, (members) => sortedBy(members, keyOf)),
  );
  return sort;
}

/** Two schemas give equal results exactly when they differ only in the order of their sets. */
export function sortSets(root: JsonObject): JsonObject {
  return setSorter(indexedKeywords(root))(root);
}

/**
 * Gives the members that both lists have the order of `model`. In lists of one length they also get its positions, so
 * that a member which changed is left opposite its old version.
 */
function alignMembers(members: Json[], model: Json[], key: (member: Json) => string): Json[] {
  const positions = new Map<string, number[]>();
  for (const [index, member] of model.entries()) appendTo(positions, key(member), index);
  const placed = members.map((member) => ({ member, position: positions.get(key(member))?.shift() }));
  const shared = new Map(
    placed.flatMap(({ member, position }) => (position === undefined ? [] : [[position, member]])),
  );
  const inOrder = [...shared].sort(([a], [b]) => a - b).map(([, member]) => member);
  const others = placed.filter(({ position }) => position === undefined).map(({ member }) => member);
  const [nextShared, nextOther] = [inOrder.values(), others.values()];
  return placed.map(({ position }, index) => {
    const isShared = members.length === model.length ? shared.has(index) : position !== undefined;
    return (isShared ? nextShared : nextOther).next().value ?? null;
  });
}

/** `root` with its sets in the order that they have in `modelRoot`, so that comparing the two shows only real changes. */
export function alignSets(root: JsonObject, modelRoot: JsonObject): JsonObject {
  const indexed = indexedKeywords(root, modelRoot);
  const sort = setSorter(indexed);
  const align = (schema: JsonObject, model: Json | undefined): JsonObject => {
    if (!isJsonObject(model)) return schema;
    const aligned = mapSets(schema, indexed, (members, steps) =>
      alignMembers(members, arrayOrEmpty(valueAt(model, steps)), (member) =>
        keyOf(isJsonObject(member) && steps[0] !== "enum" ? sort(member) : member),
      ),
    );
    return mapSubschemas(aligned, (subschema, steps) => align(subschema, subschemaAt(model, steps)));
  };
  return align(root, modelRoot);
}
