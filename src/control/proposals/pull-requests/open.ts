// Opens the pull request of an administrator's proposal at once, so that the answer can have its URL.
import { Fault } from "../../../core/fault.ts";
import { loadProfile } from "../../../io/files/profile.ts";
import type { Database } from "../../../io/postgres/database.ts";
import { saveOpenPullRequest } from "../../../io/postgres/tables/forge.ts";
import { withLease } from "../../../io/postgres/tables/leases.ts";
import { requestSync } from "../../../io/postgres/tables/sync.ts";
import type { Control, PublishedBranch } from "../../control.ts";
import type { GitSource } from "../../reconcile/git-source.ts";
import { describeProposal, type ProposalBranch } from "./describe.ts";

type PullRequestFields = Omit<PublishedBranch, "branch" | "commit">;

/** Whoever may open a branch's pull request does so under its lease. Returns undefined if another process has that. */
export function withBranchLease<Result>(
  db: Database,
  branch: string,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  return withLease(db, `proposal/${branch}`, AbortSignal.timeout(0), work);
}

/** Runs `push`, which makes the new branch. Once that has worked, no failure of the forge fails the proposal. */
export async function pushWithPullRequest(
  { db, settings, forge }: Control,
  source: GitSource,
  proposal: ProposalBranch,
  push: () => Promise<void>,
): Promise<PullRequestFields> {
  const { branch } = proposal;
  if (forge === undefined) return push().then(() => ({ pullRequestUrl: source.pullRequestUrl(branch) }));

  const description = await describeProposal(source, loadProfile(settings), proposal);
  // Nobody else knows of the branch before it is pushed, so its lease is free.
  const opened = await withBranchLease(db, branch, async (): Promise<PullRequestFields> => {
    await push();
    try {
      const pull = await forge.openPullRequest({ branch, ...description });
      await saveOpenPullRequest(db, { ...description, ...pull, title: description.subject });
      return { pullRequestUrl: pull.url, pullRequest: { number: pull.number, problem: null } };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      return {
        pullRequestUrl: null,
        pullRequest: { number: null, problem: `${error.message} ${error.hint}` },
      };
    }
  });
  // This wakes the leading controller, which tries again until it works.
  if (!opened?.pullRequestUrl) await requestSync(db);
  return { pullRequestUrl: null, ...opened };
}
