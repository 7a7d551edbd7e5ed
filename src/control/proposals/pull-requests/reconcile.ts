// Keeps one pull request for each proposal's branch. Git says which proposals there are, so a forge that fails
// loses none.
import { Fault, isStoreFault } from "../../../core/fault.ts";
import { asFault } from "../../../core/status/problem.ts";
import { loadProfile } from "../../../io/files/profile.ts";
import type { Forge, PullRequest } from "../../../io/forge/forge.ts";
import { isMergedInto, mergedTree, readCommit, readFirstCommit } from "../../../io/git/commits.ts";
import { recordAdminEvent } from "../../../io/postgres/tables/admin-events.ts";
import {
  deletePullRequest,
  hasPullRequest,
  markPullRequestClosed,
  type PullRequestRow,
  readPullRequests,
  saveOpenPullRequest,
} from "../../../io/postgres/tables/forge.ts";
import { readHead } from "../../../io/postgres/tables/head.ts";
import { recordSystemEvents } from "../../../io/postgres/tables/system-events.ts";
import type { RecordContent } from "../../audit/record-format.ts";
import type { Control } from "../../control.ts";
import type { GitSource } from "../../reconcile/git-source.ts";
import { listProposalBranches, PROPOSAL_AUTHOR, refreshedReview } from "../branch.ts";
import { BODY_MARK, type Description, describeProposal, type ProposalBranch } from "./describe.ts";
import { withBranchLease } from "./open.ts";

interface Proposal extends ProposalBranch {
  /** What the last pass left, and what the forge lists now. */
  known: PullRequestRow | undefined;
  open: PullRequest | undefined;
}

/** Whether merging would change nothing: the branch was merged in any way, or the same change was made otherwise. */
async function isMoot({ mirror: { git } }: GitSource, { base, tip }: ProposalBranch): Promise<boolean> {
  if (await isMergedInto(git, base, tip)) return true;
  return (await mergedTree(git, base, tip)) === (await readCommit(git, base)).tree;
}

/** Forges change line ends, and trim. */
function needsBody({ body }: PullRequest, wanted: string): boolean {
  return body.startsWith(BODY_MARK) && body.replaceAll("\r\n", "\n").trim() !== wanted;
}

/** Returns the pull requests loop's pass. `source` is its own, so that it never holds up a sync. */
export function createPullRequestReconciler(
  { db, settings }: Control,
  forge: Forge,
  source: GitSource,
): (signal: AbortSignal) => Promise<void> {
  /** By branch: all that its last update went by. While that is the same, there is no work. */
  let settled = new Map<string, string>();

  /** By branch. A plan is costly, and a forge that keeps failing must not make each retry compute it again. */
  const described = new Map<string, ProposalBranch & Description>();

  async function describe({ branch, base, tip }: ProposalBranch): Promise<Description> {
    const last = described.get(branch);
    if (last?.base === base && last.tip === tip) return last;
    const description = await describeProposal(source, loadProfile(settings), { branch, base, tip });
    described.set(branch, { ...description, branch, base, tip });
    return description;
  }

  /** Stores an open pull request, and puts a new one on the trail. */
  function remember(
    pull: PullRequest,
    { subject, by, connector, review, digest }: Description,
  ): Promise<void> {
    const { branch, number, url } = pull;
    const opened: RecordContent = {
      type: "proposal.opened",
      proposal: { branch, by, connector, pullRequestUrl: url },
    };
    return db.transaction(async (tx) => {
      if (!(await hasPullRequest(tx, branch, number))) await recordSystemEvents(tx, [opened]);
      await saveOpenPullRequest(tx, { ...pull, title: subject, review, digest });
    });
  }

  async function end(branch: string, open: PullRequest | undefined): Promise<void> {
    if (open) await forge.closePullRequest(open.number);
    await deletePullRequest(db, branch);
  }

  async function endMoot({ branch, tip, known, open }: Proposal, signal: AbortSignal): Promise<void> {
    if (open) await forge.closePullRequest(open.number);
    if (known) await markPullRequestClosed(db, known);
    // The proposals loop would push a refresh again until it is applied, and then deletes the branch itself.
    if (refreshedReview(source, branch) !== undefined) return;
    await source.mirror.push(branch, tip, undefined, signal);
    await recordAdminEvent(db, "controller", "end_proposal", { branch });
  }

  async function update(listed: Proposal, signal: AbortSignal): Promise<void> {
    const { branch, base, known, open } = listed;
    const proposal = { ...listed, tip: await source.mirror.fetch(branch, listed.tip, signal) };
    const [author] = (await readFirstCommit(source.mirror.git, base, proposal.tip)).emails;
    if (!known && author !== PROPOSAL_AUTHOR.email) return;
    if (await isMoot(source, proposal)) return endMoot(proposal, signal);

    // A person has closed it. Only a refresh can come back, once it proposes other tools.
    if (known && !open) await markPullRequestClosed(db, known);
    if (known && !open && known.review === null) return;
    const description = await describe(proposal);
    if (known && !open && known.digest === description.digest) return;

    // Another process may have opened one since the table was read.
    if (!known && (await hasPullRequest(db, branch))) return;
    const pull = open ?? (await forge.openPullRequest({ branch, ...description }));
    await remember(pull, description);
    if (needsBody(pull, description.body)) await forge.setBody(pull.number, description.body);
  }

  return async (signal) => {
    // In this order, a pull request that is opened meanwhile is never taken for closed, nor its branch for deleted.
    const rows = new Map((await readPullRequests(db)).map((row) => [row.branch, row]));
    const tips = await listProposalBranches(source, signal);
    for (const branch of described.keys()) if (!tips.has(branch)) described.delete(branch);
    if (rows.size + tips.size === 0) return;
    const pulls = new Map((await forge.listPullRequests()).map((pull) => [pull.branch, pull]));
    const fetched = await source.fetch(await readHead(db), signal);
    if (fetched.kind === "refused") throw asFault(fetched.problem);
    const base = fetched.revision.id;

    const before = settled;
    settled = new Map();
    let failure: Fault | undefined;
    for (const branch of new Set([...rows.keys(), ...tips.keys()])) {
      const [known, tip, open] = [rows.get(branch), tips.get(branch), pulls.get(branch)];
      const inputs = JSON.stringify([base, tip, known, open?.number]);
      try {
        if (tip === undefined) await end(branch, open);
        else if (before.get(branch) === inputs) settled.set(branch, inputs);
        else {
          await withBranchLease(db, branch, async () => {
            await update({ branch, tip, base, known, open }, signal);
            settled.set(branch, inputs);
          });
        }
      } catch (error) {
        if (!(error instanceof Fault) || isStoreFault(error) || signal.aborted) throw error;
        // The others go on whatever the status was: a firewall may refuse one body for what an upstream wrote in it.
        failure = new Fault(error.code, `For ${branch}: ${error.message}`, error.hint);
      }
    }
    if (failure) throw failure;
  };
}
