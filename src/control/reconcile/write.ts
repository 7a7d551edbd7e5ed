// Writes a generation. Both the controller and `toolgrant apply` go through this.

import { isDeepStrictEqual } from "node:util";
import { type ManifestRecord, manifestKey } from "../../core/manifest/manifest.ts";
import { connectionBinding } from "../../core/manifest/secret.ts";
import { toStored } from "../../core/manifest/stored.ts";
import { guardedRemovals, tripsPruneGuard } from "../../core/plan/changes.ts";
import type { Database, Queryable } from "../../io/postgres/database.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import { deleteUnboundConnections } from "../../io/postgres/tables/caller-connections.ts";
import { lockConnections, retireCredentials } from "../../io/postgres/tables/credentials.ts";
import { type Generation, type ObjectChange, writeGeneration } from "../../io/postgres/tables/generations.ts";
import { type Head, type HeadFields, swapHead } from "../../io/postgres/tables/head.ts";
import { endCommitHolds, endProposalHolds } from "../../io/postgres/tables/holds.ts";
import { moveObjects, type ObjectIndexEntry, readObjectIndex } from "../../io/postgres/tables/objects.ts";
import { keepSinks, retrySinksNow } from "../../io/postgres/tables/sinks.ts";
import { followChanges } from "../approvals/follow-changes.ts";

export interface WriteRequest {
  objects: readonly ManifestRecord[];
  by: string;
  revision: string | null;
  summary: string | null;
  author?: string;
  /** Whether a large removal is intended. It is called only if the prune guard would otherwise stop the write. */
  allowsPrune(): boolean | Promise<boolean>;
  /** Other fields of the head to set in the same transaction. */
  fields: Partial<HeadFields>;
}

export type WriteResult =
  /** `generation` is undefined if no object changed. */
  | { kind: "applied"; version: string; generation: Generation | undefined }
  | { kind: "guarded"; removed: number; of: number }
  | { kind: "moved" };

interface ObjectDiff {
  changes: ObjectChange[];
  moves: { from: ObjectIndexEntry; to: ManifestRecord }[];
  removed: ObjectIndexEntry[];
}

function diffObjects(desired: readonly ManifestRecord[], index: readonly ObjectIndexEntry[]): ObjectDiff {
  const live = new Map(index.map((entry) => [`${entry.kind}/${entry.name}`, entry]));
  const changes: ObjectChange[] = [];
  const moves: ObjectDiff["moves"] = [];
  for (const object of desired) {
    const { kind, metadata } = object.manifest;
    const entry = live.get(manifestKey(object.manifest));
    live.delete(manifestKey(object.manifest));
    if (entry?.digest !== toStored(object).digest || entry.row !== "intact") {
      changes.push({ action: entry ? "update" : "create", kind, name: metadata.name, object });
    } else if (entry.file !== object.file || entry.line !== object.line) {
      moves.push({ from: entry, to: object });
    }
  }
  for (const { kind, name } of live.values()) changes.push({ action: "delete", kind, name });
  return { changes, moves, removed: [...live.values()] };
}

/**
 * A proposal to delete a Grant or a Connector, or to disable a Connector, holds it until it is merged. Returns the
 * targets of such holds that this change makes unnecessary.
 */
function obsoleteHoldTargets({ kind, name, object }: ObjectChange): string[] {
  const spec = object?.manifest.kind === "Connector" ? object.manifest.spec : undefined;
  // A Connector that its template disables for an unmet prerequisite would come back on by itself, so its hold
  // stays.
  const isOff = object === undefined || (spec?.enabled === false && !spec.terms?.sets?.includes("enabled"));
  return isOff && (kind === "Grant" || kind === "Connector") ? [`${kind.toLowerCase()}/${name}`] : [];
}

/** Deletes the connections that the changed Connectors no longer fit, so that a revert cannot bring them back. */
async function endOutdatedConnections(
  tx: Queryable,
  by: string,
  changes: readonly ObjectChange[],
): Promise<void> {
  const bindings = new Map(
    changes
      .filter(({ kind }) => kind === "Connector")
      .map(({ name, object }) => [
        name,
        object?.manifest.kind === "Connector" ? connectionBinding(object.manifest) : null,
      ]),
  );
  if (bindings.size === 0) return;
  await lockConnections(tx);
  for (const ended of await deleteUnboundConnections(tx, bindings))
    await recordAdminEvent(tx, by, "end_connections", ended);
}

/** Call it before the apply is recorded, so that this is the first thing that a new Sink hears of. */
async function updateSinks(
  tx: Queryable,
  { objects }: WriteRequest,
  changes: readonly ObjectChange[],
): Promise<void> {
  const changed = changes.filter(({ kind }) => kind === "Sink").map(({ name }) => name);
  const all = objects.flatMap(({ manifest }) => (manifest.kind === "Sink" ? manifest.metadata.name : []));
  await keepSinks(tx, all);
  if (changed.length > 0) await retrySinksNow(tx, changed);
}

/** Call it with the head locked by `swapHead`. */
export async function addGeneration(
  tx: Queryable,
  head: Head,
  about: Pick<WriteRequest, "by" | "revision" | "summary" | "author">,
  changes: readonly ObjectChange[],
): Promise<Generation> {
  const stored = changes.map(({ object, ...change }) =>
    object ? { ...change, object: toStored(object) } : change,
  );
  const generation = await writeGeneration(tx, { ...about, seq: head.seq + 1 }, stored);
  const { id, revision, created, updated, deleted } = generation;
  await recordAdminEvent(tx, about.by, "apply", { generation: id, revision, created, updated, deleted });
  await followChanges(tx, generation.seq, changes);
  return generation;
}

/** Makes valid objects the live state in one transaction, provided that the head is still `head`. */
export async function writeObjects(db: Database, head: Head, write: WriteRequest): Promise<WriteResult> {
  const index = await readObjectIndex(db, head.seq);
  const { changes, moves, removed } = diffObjects(write.objects, index);
  const guarded = guardedRemovals(
    removed.map(({ file }) => file ?? ""),
    write.objects,
  );
  if (tripsPruneGuard(guarded, index.length) && !(await write.allowsPrune())) {
    return { kind: "guarded", removed: removed.length, of: index.length };
  }

  const fields = {
    ...write.fields,
    appliedRevision: write.revision,
    attemptedRevision: write.revision,
    refusal: null,
  };
  if (changes.length + moves.length === 0 && isDeepStrictEqual({ ...head, ...fields }, head)) {
    return { kind: "applied", version: head.version, generation: undefined };
  }
  return db.transaction(async (tx): Promise<WriteResult> => {
    const version = await swapHead(tx, head, fields);
    if (version === undefined) return { kind: "moved" };
    if (moves.length > 0) await moveObjects(tx, moves);
    await updateSinks(tx, write, changes);
    const generation = changes.length > 0 ? await addGeneration(tx, head, write, changes) : undefined;
    await endCommitHolds(tx);
    await endOutdatedConnections(tx, write.by, changes);
    const gone = changes.filter(({ kind, action }) => kind === "Connector" && action === "delete");
    if (gone.length > 0)
      await retireCredentials(
        tx,
        gone.map(({ name }) => name),
      );
    await endProposalHolds(tx, changes.flatMap(obsoleteHoldTargets));
    return { kind: "applied", version, generation };
  });
}
