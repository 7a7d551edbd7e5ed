// A recursive schema cannot have its `$ref`s replaced by their targets. In its expanded form each `$ref` is a link: an
// object `{ $ref }` that names an entry of the root's `$defs`, and that this module can follow.
import { memoize } from "../../collections.ts";
import type { JsonObject } from "../../json.ts";
import { mapSubschemas } from "./keywords.ts";
import { rewriteLeftovers } from "./leftovers.ts";
import { referenceTarget } from "./references.ts";

const linkTargets = new WeakMap<JsonObject, JsonObject>();

export function setLinkTarget(link: JsonObject, target: JsonObject): void {
  linkTargets.set(link, target);
}

/** The expanded schema that a link stands for. Undefined for any other schema, and for a copy of a link. */
export function linkTarget(schema: JsonObject): JsonObject | undefined {
  return linkTargets.get(schema);
}

function successors(root: JsonObject, schema: JsonObject): JsonObject[] {
  const next: JsonObject[] = [];
  mapSubschemas(rewriteLeftovers(schema).schema, (subschema) => next.push(subschema));
  const target = referenceTarget(root, schema);
  return target ? [...next, target] : next;
}

/** Whether any `$ref` leads back to a schema that holds it. A chain of `$ref`s can be too long to recurse on. */
export const isRecursive = memoize((root: JsonObject): boolean => {
  const finished = new Set<JsonObject>();
  const onPath = new Set([root]);
  const path = [{ schema: root, pending: successors(root, root) }];
  for (let last = path.at(-1); last !== undefined; last = path.at(-1)) {
    const next = last.pending.pop();
    if (next === undefined) {
      path.pop();
      onPath.delete(last.schema);
      finished.add(last.schema);
    } else if (onPath.has(next)) return true;
    else if (!finished.has(next)) {
      onPath.add(next);
      path.push({ schema: next, pending: successors(root, next) });
    }
  }
  return false;
});
