// Helpers for JSON from upstreams and agents, which may be nested to any depth and have any keys.
import { isJsonObject, type Json, type JsonObject } from "../json.ts";

/**
 * Calls `visit` on every value, without recursion. The root has depth 1. Only an object's members have a
 * `key`.
 */
export function eachValue(root: Json, visit: (value: Json, depth: number, key?: string) => void): void {
  const pending: [Json, number, string?][] = [[root, 1]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [value, depth, key] = next;
    visit(value, depth, key);
    if (Array.isArray(value)) for (const item of value) pending.push([item, depth + 1]);
    if (isJsonObject(value))
      for (const [name, item] of Object.entries(value)) pending.push([item, depth + 1, name]);
  }
}

export function measureJson(root: Json): { depth: number; nodes: number } {
  const size = { depth: 0, nodes: 0 };
  eachValue(root, (_, depth) => {
    size.depth = Math.max(size.depth, depth);
    size.nodes += 1;
  });
  return size;
}

/**
 * A string that two values share exactly when they are deeply equal. Unlike RFC 8785, it accepts lone
 * surrogates.
 */
export function equalityKey(value: Json | undefined): string | undefined {
  return JSON.stringify(value, (_, inner: Json) =>
    isJsonObject(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

export function omitKeys(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
