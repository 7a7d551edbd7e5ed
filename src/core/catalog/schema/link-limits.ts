// Applies a schema's limits to the subschemas that one value is checked against, with the links of a recursive schema
// followed. Within those limits, the work on a value is bounded by the value's own depth.
import { isJsonObject, type JsonObject } from "../../json.ts";
import { FIXED_LIMITS } from "../../manifest/limits.ts";
import { linkTarget } from "./recursion.ts";
import { alternativeGroups } from "./summary.ts";

/** `loop`: the link leads back to itself on the same value, so following it would never end. */
type LinkProblem = { kind: "loop"; link: JsonObject | undefined } | { kind: "deep" | "large" };

interface Size {
  nodes: number;
  depth: number;
}

function sameValueParts(schema: JsonObject): JsonObject[] {
  // Without an `if`, `alternativeGroups` leaves these out, but code that walks a written schema does not.
  const stray = schema.if === undefined ? [schema.then, schema.else] : [];
  return [...alternativeGroups(schema).flat(), schema.not, ...stray].filter(isJsonObject);
}

export function findLinkProblem(schemas: readonly JsonObject[]): LinkProblem | undefined {
  const sizes = new Map<JsonObject, Size>();
  const path: JsonObject[] = [];
  const measure = (schema: JsonObject): Size | LinkProblem => {
    const known = sizes.get(schema);
    if (known !== undefined) return known;
    if (path.includes(schema)) return { kind: "loop", link: path.findLast(linkTarget) };
    if (path.length >= FIXED_LIMITS.schemaDepth) return { kind: "deep" };
    path.push(schema);
    const size = { nodes: 1, depth: 1 };
    for (const part of sameValueParts(schema)) {
      const inner = measure(part);
      if ("kind" in inner) return inner;
      size.nodes += inner.nodes;
      size.depth = Math.max(size.depth, inner.depth + 1);
    }
    path.pop();
    sizes.set(schema, size);
    if (size.depth > FIXED_LIMITS.schemaDepth) return { kind: "deep" };
    return size.nodes > FIXED_LIMITS.schemaNodes ? { kind: "large" } : size;
  };
  for (const schema of schemas) {
    const found = measure(schema);
    if ("kind" in found) return found;
  }
  return undefined;
}
