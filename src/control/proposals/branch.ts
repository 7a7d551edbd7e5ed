// The branches that hold proposals: their names, their commits' author, and how the controller keeps its own
// current.
import { Fault } from "../../core/fault.ts";
import { isMergedInto, type NewCommit, readCommit, writeCommit } from "../../io/git/commits.ts";
import type { GitEntry } from "../../io/git/objects.ts";
import type { GitSource } from "../reconcile/git-source.ts";

export const PROPOSAL_AUTHOR = { name: "toolgrant", email: "controller@toolgrant.invalid" };

/**
 * The start of every proposal's branch name. It includes the followed branch and folder, so controllers that
 * follow others in the same repository do not collide, and no proposal can have the followed branch's own
 * name.
 */
export function proposalBranchPrefix({ branch, path }: GitSource): string {
  return `toolgrant/${`${branch}${path && `-${path}`}`.replace(/[^\w-]/g, "-")}/`;
}

/**
 * The prefix of the branches that refresh a Review. The controller deletes those that are no longer needed.
 */
export function refreshBranchPrefix(source: GitSource): string {
  return `${proposalBranchPrefix(source)}review-`;
}

/** The prefix of the branches that administrators ask for. */
export function changeBranchPrefix(source: GitSource): string {
  return `${proposalBranchPrefix(source)}change-`;
}

/** The name of the Review that a branch refreshes, if it is such a branch. */
export function refreshedReview(source: GitSource, branch: string): string | undefined {
  const prefix = refreshBranchPrefix(source);
  return branch.startsWith(prefix) ? branch.slice(prefix.length) : undefined;
}

/** The remote's branches of either sort, with their tips. */
export async function listProposalBranches(
  source: GitSource,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const prefixes = [refreshBranchPrefix(source), changeBranchPrefix(source)];
  const tips = await source.mirror.tips(`refs/heads/${proposalBranchPrefix(source)}*`, signal);
  return new Map([...tips].filter(([branch]) => prefixes.some((prefix) => branch.startsWith(prefix))));
}

/**
 * Turns new texts, by path in the config directory, into a commit's files. An existing file keeps its mode.
 */
export function commitFiles(
  { path }: GitSource,
  entries: ReadonlyMap<string, GitEntry>,
  texts: ReadonlyMap<string, string>,
): NewCommit["files"] {
  return [...texts].map(([file, text]) => ({
    path: path === "" ? file : `${path}/${file}`,
    mode: entries.get(file)?.mode ?? "100644",
    text,
  }));
}

interface BranchUpdate {
  branch: string;
  /** The branch's commit on the remote, if it exists there. */
  tip: string | undefined;
  /** The applied commit of the followed branch. */
  base: string;
  /** The commit that the branch should hold, or undefined to delete the branch. */
  wanted: NewCommit | undefined;
}

/**
 * Creates, replaces or deletes a branch, and returns its tip. A branch that already holds the same change is
 * left alone. So is one with a person's commit that is not merged yet.
 */
export async function updateBranch(
  { mirror }: GitSource,
  { branch, tip: listed, base, wanted }: BranchUpdate,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { git } = mirror;
  const tip = listed && (await mirror.fetch(branch, listed, signal));
  const present = tip === undefined ? undefined : await readCommit(git, tip);
  const isOurs = present?.emails.every((email) => email === PROPOSAL_AUTHOR.email);
  if (tip !== undefined && !isOurs && !(await isMergedInto(git, base, tip))) {
    if (wanted === undefined) return tip;
    throw new Fault(
      "proposal_edited",
      `Somebody has committed to ${branch}, so it is no longer kept current.`,
      "Delete it, once nothing on it is needed, to get a new proposal.",
    );
  }

  const next = wanted && (await writeCommit(git, wanted));
  if (next && present?.parents === base && present.tree === (await readCommit(git, next)).tree) return tip;
  if (next !== tip) await mirror.push(branch, tip, next, signal);
  return next;
}
