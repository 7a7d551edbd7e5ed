// A run freezes the generation that is live when it starts. This rebuilds the manifests of that generation.

import { LRUCache } from "lru-cache";
import { digestOf } from "../../core/digest.ts";
import { Fault } from "../../core/fault.ts";
import { type ManifestRecord, manifestKey } from "../../core/manifest/manifest.ts";
import { buildPolicy } from "../../core/policy/build.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { changesToRevert } from "../../io/postgres/tables/generations.ts";
import type { StoredRun } from "../../io/postgres/tables/runs.ts";
import type { Run } from "../identity/actor.ts";
import { withChanges } from "../state/applied.ts";
import type { LiveState } from "../state/live.ts";
import { buildStrictPolicy } from "../state/strict.ts";

type FrozenRun = { project: string; freeze: Pick<Run["freeze"], "generation" | "seq"> };
type Objects = ReadonlyMap<string, ManifestRecord>;

/** A Project, the Grants that are addressed to it, and their Reviews and Connectors. */
function projectObjects(project: string, objects: Objects): ManifestRecord[] {
  const found = new Set([objects.get(`Project/${project}`)]);
  for (const grant of objects.values()) {
    if (grant.manifest.kind !== "Grant" || grant.manifest.spec.to.project !== project) continue;
    const review = objects.get(`Review/${grant.manifest.spec.review}`);
    found.add(grant).add(review);
    if (review?.manifest.kind === "Review")
      found.add(objects.get(`Connector/${review.manifest.spec.connector}`));
  }
  return [...found].filter((object) => object !== undefined);
}

/**
 * The objects of the earlier generation `seq`. They are worked out backwards from live state, which reads only what
 * has changed since and shares the other manifests in memory.
 */
async function objectsAt(db: Queryable, state: LiveState, seq: number): Promise<Objects> {
  if (seq > state.head.seq) {
    throw new Fault(
      "store_unavailable",
      "The database has gone back to before this run.",
      "Start a new run.",
    );
  }
  if (seq === state.head.seq) return state.objects;
  return withChanges(state.objects, await changesToRevert(db, state.head.seq, seq));
}

/**
 * The key of the first object that differs between a generation and live state, among the Project's objects and the
 * Issuer. Undefined if none does.
 */
export async function firstChangeSince(
  db: Queryable,
  state: LiveState,
  { project, issuer, generationSeq }: Pick<StoredRun, "project" | "issuer" | "generationSeq">,
): Promise<string | undefined> {
  if (generationSeq === state.head.seq) return undefined;
  const watched = (objects: Objects): ManifestRecord[] =>
    projectObjects(project, objects).concat(
      (issuer === null ? undefined : objects.get(`Issuer/${issuer}`)) ?? [],
    );
  const then = watched(await objectsAt(db, state, generationSeq));
  const now = watched(state.objects);
  const missingFrom = (others: ManifestRecord[], objects: ManifestRecord[]): ManifestRecord | undefined => {
    const digests = new Set(others.map(({ digest }) => digest));
    return objects.find(({ digest }) => !digests.has(digest));
  };
  const changed = missingFrom(now, then) ?? missingFrom(then, now);
  return changed && manifestKey(changed.manifest);
}

/**
 * Returns a function that gives the Policy which a run froze. The `state` passed to it must be no older than the
 * run.
 */
export function createFrozenPolicyCache(
  db: Queryable,
): (state: LiveState, run: FrozenRun) => Promise<Policy> {
  // Few commits touch any one Project, so many generations share a Policy.
  const byContent = new LRUCache<string, Policy>({ max: 1_000 });
  // Entries expire, because an object whose row was edited by hand is missing from the Policy, and must come back
  // once the row is healed.
  const byGeneration = new LRUCache<string, Policy, { state: LiveState; run: FrozenRun }>({
    max: 10_000,
    ttl: 5 * 60_000,
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: { state, run } }) {
      const objects = projectObjects(run.project, await objectsAt(db, state, run.freeze.seq));
      const content = digestOf(objects.map(({ digest }) => digest).sort());
      const manifests = objects.map(({ manifest }) => manifest);
      const policy =
        byContent.get(content) ?? (state.strict ? buildStrictPolicy(manifests) : buildPolicy(manifests));
      byContent.set(content, policy);
      return policy;
    },
  });
  return (state, run) =>
    byGeneration.forceFetch(`${run.freeze.generation} ${run.project}`, { context: { state, run } });
}
