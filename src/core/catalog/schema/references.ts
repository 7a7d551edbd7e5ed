// Resolves a `$ref` inside one schema document. Nothing is ever fetched.

import { memoize } from "../../collections.ts";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../json.ts";
import { mapSubschemas } from "./keywords.ts";

type ReferenceTarget = { kind: "found"; schema: JsonObject | boolean } | { kind: "remote" | "dangling" };

/** The root, or a subschema with an `$id`: what a `$ref` that starts with `#` is relative to. */
interface Resource {
  schema: JsonObject;
  anchors: Map<string, JsonObject>;
}

interface ResourceIndex {
  top: Resource;
  byId: Map<string, Resource>;
  /** For each subschema, the resource that it belongs to. */
  bySubschema: Map<JsonObject, Resource>;
}

const indexResources = memoize((root: JsonObject): ResourceIndex => {
  const index: ResourceIndex = {
    top: { schema: root, anchors: new Map() },
    byId: new Map(),
    bySubschema: new Map(),
  };
  const walk = (schema: JsonObject, outer: Resource): null => {
    const [id = "", fragment] = typeof schema.$id === "string" ? schema.$id.split("#") : [];
    const resource = id === "" || schema === root ? outer : { schema, anchors: new Map() };
    if (id !== "") index.byId.set(id, resource);
    // Draft 4 names a subschema with `id: "#name"`.
    const oldAnchor = typeof schema.id === "string" ? schema.id.split("#")[1] : undefined;
    if (oldAnchor !== undefined && !resource.anchors.has(oldAnchor)) resource.anchors.set(oldAnchor, schema);
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor])
      if (typeof anchor === "string") resource.anchors.set(anchor, schema);
    index.bySubschema.set(schema, resource);
    mapSubschemas(schema, (subschema) => walk(subschema, resource));
    return null;
  };
  walk(root, index.top);
  return index;
});

function percentDecode(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

export function pointerSteps(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => percentDecode(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

function resolvePointer(root: JsonObject, pointer: string): Json | undefined {
  let value: Json | undefined = root;
  for (const key of pointerSteps(pointer)) {
    if (Array.isArray(value)) value = /^\d+$/.test(key) ? value[Number(key)] : undefined;
    else value = isJsonObject(value) ? ownValue(value, key) : undefined;
  }
  return value;
}

/** What the `$ref` of `from`, a subschema of `root`, points at. Nothing outside `root` is ever found. */
export function resolveReference(root: JsonObject, from: JsonObject): ReferenceTarget {
  const { top, byId, bySubschema } = indexResources(root);
  const [id = "", ...rest] = String(from.$ref).split("#");
  const fragment = rest.join("#");
  const resource = id === "" ? (bySubschema.get(from) ?? top) : byId.get(id);
  if (resource === undefined) return { kind: "remote" };

  const isPointer = fragment === "" || fragment.startsWith("/");
  const schema = isPointer ? resolvePointer(resource.schema, fragment) : resource.anchors.get(fragment);
  return isJsonObject(schema) || typeof schema === "boolean"
    ? { kind: "found", schema }
    : { kind: "dangling" };
}

/** The schema object that the `$ref` of `from` points at, if it has one that does. */
export function referenceTarget(root: JsonObject, from: JsonObject): JsonObject | undefined {
  const target = typeof from.$ref === "string" ? resolveReference(root, from) : undefined;
  return target?.kind === "found" && isJsonObject(target.schema) ? target.schema : undefined;
}
