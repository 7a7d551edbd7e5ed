import { ExactNumber, toNearest } from "./exact-number.ts";

export type Json = null | boolean | number | ExactNumber | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

export function objectOrEmpty(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function arrayOrEmpty(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/**
 * Looks a key up among the record's own properties. Keys come from upstreams and agents, so `__proto__` and
 * `constructor` must not find anything inherited.
 */
export function ownValue<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/**
 * Follows a path of keys through nested objects. Returns undefined if a key is missing, or if the path runs
 * into an array or a scalar.
 */
export function valueAt(root: unknown, keys: readonly string[]): Json | undefined {
  return keys.reduce(
    (value, key) => (isJsonObject(value) ? ownValue(value, key) : undefined),
    root as Json | undefined,
  );
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>> | undefined,
  transform: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record ?? {}).map(([key, value]) => [key, transform(value, key)]));
}

/** Changes `root` in place, without recursion, and returns it. */
export function replaceScalars(root: Json, replace: (scalar: Json) => Json): Json {
  const holder = { root };
  const pending: JsonObject[] = [holder];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    // `Object.keys` would make a string of every index of a long array.
    for (const key of Array.isArray(next) ? next.keys() : Object.keys(next)) {
      const value = next[key] as Json;
      if (Array.isArray(value) || isJsonObject(value)) pending.push(value as JsonObject);
      else next[key] = replace(value);
    }
  }
  return holder.root;
}

const unroundedArrays = new WeakMap<Json[], Json[]>();

/**
 * For code that knows only JavaScript's numbers, such as a schema validator: the value with the nearest of
 * those in place of each `ExactNumber`. A part that has none is not copied, and neither is a field named
 * `except`. It recurses, so the depth must be bounded.
 */
export function roundNumbers(value: Json, except?: string): Json {
  if (value instanceof ExactNumber) return toNearest(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => roundNumbers(item, except));
    if (items.every((item, index) => item === value[index])) return value;
    unroundedArrays.set(items, value);
    return items;
  }
  if (!isJsonObject(value)) return value;
  const fields = mapValues(value, (inner, key) => (key === except ? inner : roundNumbers(inner, except)));
  return Object.keys(value).every((key) => fields[key] === value[key]) ? value : fields;
}

/** The items of an array from `roundNumbers` as they were. Two ids that differ may round to one number. */
export function unroundedItems(items: Json[]): Json[] {
  return unroundedArrays.get(items) ?? items;
}

/** For a value that somebody else has parsed: whether it has an integer whose last digits may have been lost. */
export function hasUnsafeInteger(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return (Array.isArray(value) || isJsonObject(value)) && Object.values(value).some(hasUnsafeInteger);
}
