import { Fault } from "../../core/fault.ts";
import { quoted } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  lockRunTree,
  markFinished,
  readBlockingCalls,
  readRun,
  type StoredRun,
} from "../../io/postgres/tables/runs.ts";
import type { Actor } from "../identity/actor.ts";

const MAX_IDS_SHOWN = 5;

function mayManage(actor: Actor, run: StoredRun): boolean {
  if (actor.run) return run.lineage.includes(actor.run.id) || run.campaign === actor.run.id;
  // CI jobs of many repositories can share one subject, if the Issuer takes it from another claim than `sub`. So
  // the repository must match too.
  const runRepository =
    run.mandate?.repository ?? (run.repository && `${run.repository.owner}/${run.repository.name}`);
  const isSameRepository =
    actor.repository === undefined || actor.repository.toLowerCase() === runRepository?.toLowerCase();
  return actor.admin || (run.dispatcher === actor.subject && isSameRepository);
}

/**
 * Returns the run if the actor may manage it. Somebody else's run is reported as `not_found`, so that ids cannot be
 * probed.
 */
export async function requireManagedRun(db: Queryable, actor: Actor, id: string): Promise<StoredRun> {
  const run = await readRun(db, id);
  if (run && mayManage(actor, run)) return run;
  throw new Fault("not_found", `You have no run ${quoted(id)}.`, "`toolgrant run list` shows the ids.");
}

/**
 * Ends a run and all the runs below it. Throws if any has a call in flight, or an unresolved one that blocks it. A
 * finished campaign starts no more runs, but those that it has started go on.
 */
export async function finishRun(tx: Queryable, run: StoredRun): Promise<void> {
  await lockRunTree(tx, run.lineage[0] ?? run.id);
  const calls = await readBlockingCalls(tx, run);
  const unresolved = calls.filter(({ pending }) => !pending).map(({ invocationId }) => invocationId);
  if (unresolved.length > 0) {
    const named = `${unresolved.slice(0, MAX_IDS_SHOWN).join(", ")}${unresolved.length > MAX_IDS_SHOWN ? ", …" : ""}`;
    throw new Fault(
      "run_blocked",
      `The run ${run.id} cannot finish: ${formatCount(unresolved.length, "call")} may or may not have taken effect (${named}).`,
      `An operator must first resolve or abandon each. \`toolgrant calls list --run ${run.id} --outcome unresolved\` shows them.`,
    );
  }
  if (calls.length > 0) {
    const message = `The run ${run.id} cannot finish yet: it has ${formatCount(calls.length, "call")} in flight.`;
    throw new Fault("run_pending", message, "Try again in a moment.");
  }
  await markFinished(tx, run);
}
