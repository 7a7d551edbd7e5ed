// The two kinds of order in a tool's definition. That of a set means nothing, although a digest depends on it. That of
// properties guides a model, although no digest depends on it. The console loads this module.
import { memoize } from "../collections.ts";
import {
  arrayOrEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
  objectOrEmpty,
  ownValue,
} from "../json.ts";
import { SCHEMA_FIELDS } from "./catalog.ts";
import { equalityKey } from "./json-values.ts";
import { alignSets, sortSets } from "./schema/sets.ts";

function mapSchemas(
  definition: JsonObject,
  mapper: (schema: JsonObject, field: string) => JsonObject,
): JsonObject {
  return mapValues(definition, (value, field) =>
    SCHEMA_FIELDS.includes(field) && isJsonObject(value) ? mapper(value, field) : value,
  );
}

export function withSortedSets(definition: JsonObject): JsonObject {
  return mapSchemas(definition, sortSets);
}

const unorderedKey = memoize((definition: JsonObject) => equalityKey(withSortedSets(definition)));

/** Whether two definitions differ in nothing but the order of their keys and sets. */
export function isSameDefinition(a: JsonObject, b: JsonObject): boolean {
  return unorderedKey(a) === unorderedKey(b);
}

/** `definition` with its sets in the order that they have in `model`. */
export function withSetOrderOf(definition: JsonObject, model: JsonObject): JsonObject {
  return mapSchemas(definition, (schema, field) => alignSets(schema, objectOrEmpty(model[field])));
}

function orderKeys(value: Json, model: Json | undefined): Json {
  if (Array.isArray(value)) return value.map((item, index) => orderKeys(item, arrayOrEmpty(model)[index]));
  if (!isJsonObject(value) || !isJsonObject(model)) return value;
  const keys = new Set([
    ...Object.keys(model).filter((key) => Object.hasOwn(value, key)),
    ...Object.keys(value),
  ]);
  return Object.fromEntries(
    Array.from(keys, (key) => [key, orderKeys(ownValue(value, key) ?? null, ownValue(model, key))]),
  );
}

/** `definition` with its keys, at every level, in the order that they have in `model`. Nothing else is taken from it. */
export function withKeyOrderOf(definition: JsonObject, model: JsonObject): JsonObject {
  return objectOrEmpty(orderKeys(definition, withSetOrderOf(model, definition)));
}
