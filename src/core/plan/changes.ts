import { digestOf } from "../digest.ts";
import { keyOf, type Placed } from "../manifest/manifest.ts";

export interface ChangedObjects {
  created: Placed[];
  updated: { before: Placed; after: Placed }[];
  deleted: Placed[];
}

/** Objects are compared by digest, so where and how one is written does not matter. */
export function changedObjects(desired: readonly Placed[], live: readonly Placed[]): ChangedObjects {
  const unmatched = new Map(live.map((object) => [keyOf(object.manifest), object]));
  const created: Placed[] = [];
  const updated: ChangedObjects["updated"] = [];
  for (const after of desired) {
    const key = keyOf(after.manifest);
    const before = unmatched.get(key);
    unmatched.delete(key);
    if (before === undefined) created.push(after);
    else if (before.digest !== after.digest) updated.push({ before, after });
  }
  return { created, updated, deleted: [...unmatched.values()] };
}

/** One digest for a set of objects, whatever their order and files. */
export function desiredDigest(objects: readonly Pick<Placed, "digest">[]): string {
  return digestOf(objects.map(({ digest }) => digest).sort());
}
