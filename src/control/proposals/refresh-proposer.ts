// The controller's own proposals: it keeps one branch for each Review whose server's tools have changed.
import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault } from "../../core/fault.ts";
import { loadProfile } from "../../io/files/profile.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import { deletePullRequest, hasPullRequest } from "../../io/postgres/tables/forge.ts";
import { reportProposals } from "../../io/postgres/tables/sync.ts";
import { monitor, type Reported } from "../audit/monitor.ts";
import type { RecordContent } from "../audit/record-format.ts";
import type { Control } from "../control.ts";
import type { GitSource } from "../reconcile/git-source.ts";
import { type LiveState, listConnections } from "../state/live.ts";
import { refreshBranchPrefix, refreshedReview, updateBranch } from "./branch.ts";
import { refreshCommit } from "./refresh-commit.ts";

/**
 * Compares each Review with its server's last discovery. The value is the discovered catalog if they differ,
 * "agrees" if every reviewed tool is confirmed, and "unknown" if there is no catalog to compare with.
 */
function driftByReview(state: LiveState): Map<string, Catalog | "agrees" | "unknown"> {
  const drifts: ReturnType<typeof driftByReview> = new Map();
  for (const { connector, open, active, toolStatuses } of listConnections(state)) {
    const catalog = open ? active?.lastDiscovery?.observation?.catalog : undefined;
    const agrees = [...toolStatuses.values()].every((status) => status === "confirmed");
    if (connector.review) {
      drifts.set(
        connector.review.manifest.metadata.name,
        catalog && agrees ? "agrees" : (catalog ?? "unknown"),
      );
    }
  }
  return drifts;
}

/** The loop that keeps a pull request for each branch, if there is a forge. */
export interface PullRequestLoop {
  wake(): void;
  isFailing(): boolean;
}

/**
 * Returns the proposals loop's pass. It leaves a branch for each Review that has drifted, and none for any
 * other.
 */
export function createRefreshProposer(
  control: Control,
  source: GitSource,
  pullRequests?: PullRequestLoop,
): (signal: AbortSignal) => Promise<void> {
  const prefix = refreshBranchPrefix(source);
  /**
   * By Review: the base, catalog and branch tip after the last update. While they are the same, there is no
   * work.
   */
  const lastUpdate = new Map<string, string>();

  async function updateProposal(
    review: string,
    catalog: Catalog | undefined,
    { base, tip }: { base: string; tip: string | undefined },
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const branch = prefix + review;
    if (lastUpdate.get(review) === `${base} ${catalog?.digest} ${tip}`) return tip;
    const wanted =
      catalog && (await refreshCommit(source, base, review, catalog, loadProfile(control.settings)));
    // A new branch gets a new pull request, even if a person closed that of the last one.
    if (tip === undefined) await deletePullRequest(control.db, branch);
    const commit = await updateBranch(source, { branch, tip, base, wanted }, signal);
    lastUpdate.set(review, `${base} ${catalog?.digest} ${commit}`);
    if (commit !== tip) {
      pullRequests?.wake();
      await recordAdminEvent(control.db, "controller", commit ? "propose" : "end_proposal", {
        branch,
        commit,
      });
    }
    return commit;
  }

  function openedEvent({ policy }: LiveState, review: string): RecordContent {
    const branch = prefix + review;
    const reviewed = [...policy.connectors.values()].find(
      (one) => one.review?.manifest.metadata.name === review,
    );
    const proposal = { branch, by: "controller", connector: reviewed?.name ?? null };
    return {
      type: "proposal.opened",
      proposal: { ...proposal, pullRequestUrl: source.pullRequestUrl(branch) },
    };
  }

  /** With a forge, a proposal is reported when its pull request opens. Nobody should wait for one that cannot. */
  async function isReportedAsBranch(branch: string): Promise<boolean> {
    return !pullRequests || (pullRequests.isFailing() && !(await hasPullRequest(control.db, branch)));
  }

  /** Returns the last failure, if a branch could not be updated. A branch is reported once while it exists. */
  async function updateProposals(opened: Reported, signal: AbortSignal): Promise<Fault | undefined> {
    const state = await control.states.fresh();
    const { suspension, owner, appliedRevision: base } = state.head;
    // Proposals build on the followed branch's tip. None is made unless this source's tip is the applied
    // commit and syncing is not suspended.
    if (suspension || owner !== source.owner || base !== source.tip()) return;
    const tips = await source.mirror.tips(`refs/heads/${prefix}*`, signal);
    for (const branch of opened.keys) if (!tips.has(branch)) opened.clear(branch);
    const drifts = driftByReview(state);
    const proposed = [...tips.keys()].flatMap((branch) => refreshedReview(source, branch) ?? []);

    const notices: string[] = [];
    let failure: Fault | undefined;
    for (const review of new Set([...drifts.keys(), ...proposed])) {
      const drift = drifts.get(review) ?? "agrees";
      const tip = tips.get(prefix + review);
      if (drift === "unknown" || (drift === "agrees" && tip === undefined)) continue;
      try {
        const catalog = drift === "agrees" ? undefined : drift;
        const commit = await updateProposal(review, catalog, { base, tip }, signal);
        if (!catalog || !commit || !(await isReportedAsBranch(prefix + review))) continue;
        notices.push(`The branch ${prefix}${review} refreshes the Review ${review}.`);
        opened.raise(prefix + review, openedEvent(state, review));
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        notices.push(`No proposal for the Review ${review}. ${error.message} ${error.hint}`);
        if (error.code !== "proposal_edited") failure = error;
      }
    }
    if (!signal.aborted) await reportProposals(control.db, notices);
    return failure;
  }

  return async (signal) => {
    const failure = await monitor(control.db, "proposals", (opened) => updateProposals(opened, signal));
    if (failure) throw failure;
  };
}
