// Lists runs in the state that their next call would find, which depends on holds and manifests as well as on their rows.
import { filterReaching } from "../../core/policy/audience.ts";
import { callerHoldTargets, holdTarget, isGrantHeld } from "../../core/policy/holds.ts";
import { lineageOf } from "../../core/policy/projects.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type RunFilter, type RunState, readRuns, type StoredRun } from "../../io/postgres/tables/runs.ts";
import type { Actor } from "../identity/actor.ts";
import { isRunLive, runActors } from "../identity/run-actor.ts";
import type { LiveState } from "../state/live.ts";
import { type RunDescription, toRunDescription } from "./format.ts";

type ListedState = RunDescription["state"];
type ListedRun = { seq: number; run: RunDescription };

const MIN_BATCH_SIZE = 200;

/** The stored states from which each listed state can come. */
const STORED_STATES: Record<ListedState, RunState[]> = {
  active: ["active"],
  held: ["active"],
  blocked: ["blocked"],
  finished: ["finished"],
  expired: ["expired"],
  revoked: ["revoked", "active", "blocked"],
};

/** A Project cannot be held, but a run can call nothing once every Grant that reaches it, or a run above it, is. */
function holdsOnRun({ holds, policy }: LiveState, actor: Actor): string[] {
  if (holds.size === 0) return [];
  const grants = lineageOf(actor).flatMap((caller) => {
    const reaching = filterReaching(policy.grants, caller);
    return reaching.every((grant) => isGrantHeld(holds, grant)) ? reaching : [];
  });
  const targets = [
    ...callerHoldTargets(actor),
    ...grants.map(({ grant }) => holdTarget.grant(grant.metadata.name)),
  ];
  return [...new Set(targets)].filter((target) => holds.has(target));
}

/** `actor` is undefined for a run that has ended. */
function describeRun(live: LiveState, stored: StoredRun, actor: Actor | undefined): RunDescription {
  const run = toRunDescription(stored);
  if (actor === undefined) return run;
  if (actor.isValidUnder?.(live.policy) === false) return { ...run, state: "revoked" };
  const heldBy = holdsOnRun(live, actor);
  return { ...run, heldBy, state: run.state === "active" && heldBy.length > 0 ? "held" : run.state };
}

async function describeRuns(db: Queryable, live: LiveState, runs: StoredRun[]): Promise<ListedRun[]> {
  const actors = await runActors(
    db,
    runs.filter(isRunLive).map(({ id }) => id),
  );
  return runs.map((run) => ({
    seq: run.seq,
    run: describeRun(live, run, isRunLive(run) ? actors.get(run.id) : undefined),
  }));
}

/** Newest first. */
export async function listRuns(
  db: Queryable,
  live: LiveState,
  { state, before, limit, ...filter }: Omit<RunFilter, "states"> & { state?: ListedState | undefined },
): Promise<ListedRun[]> {
  const wanted = { ...filter, before, limit, states: state && STORED_STATES[state] };
  if (state !== undefined) wanted.limit = Math.max(limit, MIN_BATCH_SIZE);
  let found: ListedRun[] = [];
  for (;;) {
    const batch = await describeRuns(db, live, await readRuns(db, wanted));
    found = found.concat(batch.filter(({ run }) => run.state === (state ?? run.state)));
    if (found.length >= limit || batch.length < wanted.limit) return found.slice(0, limit);
    wanted.before = batch.at(-1)?.seq;
  }
}
