// Which objects a plan creates, updates and deletes, and whether it deletes suspiciously many.

import { sortedBy } from "../collections.ts";
import { indexTeams, isBoundary } from "../compile/teams.ts";
import { digestOf } from "../digest.ts";
import { type Manifest, type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import type { PlannedChange } from "./plan-format.ts";

interface ChangedObjects {
  created: ManifestRecord[];
  updated: { before: ManifestRecord; after: ManifestRecord }[];
  deleted: ManifestRecord[];
}

/** Objects are compared by digest, so where and how one is written does not matter. */
export function changedObjects(
  desired: readonly ManifestRecord[],
  live: readonly ManifestRecord[],
): ChangedObjects {
  const unmatched = new Map(live.map((object) => [manifestKey(object.manifest), object]));
  const created: ManifestRecord[] = [];
  const updated: ChangedObjects["updated"] = [];
  for (const after of desired) {
    const key = manifestKey(after.manifest);
    const before = unmatched.get(key);
    unmatched.delete(key);
    if (before === undefined) created.push(after);
    else if (before.digest !== after.digest) updated.push({ before, after });
  }
  return { created, updated, deleted: [...unmatched.values()] };
}

/** One digest for a set of objects, whatever their order and files. */
export function desiredDigest(objects: readonly Pick<ManifestRecord, "digest">[]): string {
  return digestOf(
    objects
      .map(({ digest }) => digest)
      .sort()
      .join(),
  );
}

export interface ManifestPair {
  action: PlannedChange["action"];
  /** The desired object or, for a delete, the live one. */
  object: ManifestRecord;
  before?: Manifest;
  after?: Manifest;
}

/** Changes are listed with each kind after the kinds that it can refer to. */
const KIND_ORDER: Record<Manifest["kind"], number> = {
  Connector: 1,
  Review: 2,
  Issuer: 3,
  Project: 4,
  Boundary: 5,
  Grant: 6,
  Sink: 7,
  Test: 8,
};

/** All the changes in one list, sorted by kind and then by name. */
export function listChanges({ created, updated, deleted }: ChangedObjects): ManifestPair[] {
  const changes = [
    ...created.map((object): ManifestPair => ({ action: "create", object, after: object.manifest })),
    ...updated.map(
      ({ before, after }): ManifestPair => ({
        action: "update",
        object: after,
        before: before.manifest,
        after: after.manifest,
      }),
    ),
    ...deleted.map((object): ManifestPair => ({ action: "delete", object, before: object.manifest })),
  ];
  return sortedBy(
    changes,
    ({ object: { manifest } }) => `${KIND_ORDER[manifest.kind]} ${manifest.metadata.name}`,
  );
}

/** Below this many objects, removing half of them is an ordinary edit. */
const PRUNE_GUARD_MIN_OBJECTS = 20;

/**
 * Whether a plan removes so many objects that a folder was probably lost by mistake: all of the live objects, or
 * over half of a large set.
 */
export function tripsPruneGuard(removed: number, of: number): boolean {
  return removed > 0 && (removed === of || (of >= PRUNE_GUARD_MIN_OBJECTS && removed * 2 > of));
}

/**
 * How many of the deleted objects count for the prune guard. Those in teams' folders do not, since one team could then
 * stall the others by deleting its own Grants. They do count if several folders had objects and none is left, which
 * looks like the loss of the folder above them.
 */
export function guardedRemovals(deletedFiles: readonly string[], desired: readonly ManifestRecord[]): number {
  if (deletedFiles.length === 0) return 0;
  const { folderOf } = indexTeams(desired.filter(isBoundary));
  const folders = deletedFiles.flatMap((file) => folderOf(file) ?? []);
  const areAllLost = new Set(folders).size > 1 && desired.every(({ file }) => folderOf(file) === undefined);
  return deletedFiles.length - (areAllLost ? 0 : folders.length);
}
