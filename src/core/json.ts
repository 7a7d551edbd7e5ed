export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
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
