// The two loops that talk to the forge. No other loop waits for them.
import type { Control } from "../src/control/control.ts";
import { commitStatusOf, postPendingStatuses } from "../src/control/proposals/commit-status.ts";
import { createPullRequestReconciler } from "../src/control/proposals/pull-requests/reconcile.ts";
import type { GitSource } from "../src/control/reconcile/git-source.ts";
import type { SyncResult } from "../src/control/reconcile/sync.ts";
import { Fault, isStoreFault } from "../src/core/fault.ts";
import type { Problem } from "../src/core/status/format.ts";
import type { CommitStatus, Forge } from "../src/io/forge/forge.ts";
import { queueStatus, reportForgeProblems } from "../src/io/postgres/tables/forge.ts";
import type { Loop } from "./loop.ts";

type ForgeLoopName = "statuses" | "pullRequests";

interface ForgeDeps {
  control: Control;
  forge: Forge;
  /** For these loops alone. They close it. */
  source: GitSource;
  onFailure(): void;
}

interface ForgeLoops {
  loops: Loop<ForgeLoopName>[];
  /** Takes note of a sync's result. Returns whether that is news. */
  attempted(result: SyncResult | Error, revision: string): boolean;
  isFailing(name: ForgeLoopName): boolean;
}

const FIRST_RETRY = 1_000;

export function forgeLoops({ control, forge, source, onFailure }: ForgeDeps): ForgeLoops {
  const { db } = control;
  const problems = new Map<ForgeLoopName, Problem>();
  const unqueued: CommitStatus[] = [];
  let latest: string | undefined;

  /** A loop whose failure shows in `status`, as a sentence that starts with `subject`. */
  function reporting(name: ForgeLoopName, subject: string, work: Loop["pass"]): Loop<ForgeLoopName> {
    async function pass(signal: AbortSignal): Promise<void> {
      try {
        await work(signal);
        problems.delete(name);
        await reportForgeProblems(db, [...problems.values()]);
      } catch (error) {
        if (!(error instanceof Fault) || isStoreFault(error) || signal.aborted) throw error;
        const message = `${subject} of ${forge.name} are behind, and will be retried. ${error.message}`;
        const isNews = !problems.has(name);
        problems.set(name, { code: error.code, message, hint: error.hint });
        await reportForgeProblems(db, [...problems.values()]);
        if (isNews) onFailure();
        throw error;
      }
    }
    return { name, firstRetry: FIRST_RETRY, pass };
  }

  /** Statuses wait in the database, so that they outlast a restart during an outage of the forge. */
  async function queueStatuses(): Promise<void> {
    for (let [status] = unqueued; status; [status] = unqueued) {
      await queueStatus(db, status);
      unqueued.shift();
    }
  }

  const statuses = reporting("statuses", "The commit statuses", async () => {
    await queueStatuses();
    await postPendingStatuses(db, forge, source);
  });
  const reconcile = createPullRequestReconciler(control, forge, source);
  return {
    loops: [
      { ...statuses, close: () => queueStatuses().catch(() => undefined) },
      { ...reporting("pullRequests", "The pull requests", reconcile), close: () => source.mirror.close() },
    ],
    isFailing: (name) => problems.has(name),
    attempted(result, revision) {
      const status = commitStatusOf(result, revision);
      if (status === undefined || JSON.stringify(status) === latest) return false;
      latest = JSON.stringify(status);
      unqueued.push(status);
      return true;
    },
  };
}
