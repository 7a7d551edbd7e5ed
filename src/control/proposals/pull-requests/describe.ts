// What a proposal's pull request says: why it was made, and the plan of merging it.
import { type CompiledConfig, compile } from "../../../core/compile/compile.ts";
import { formatDiagnostic } from "../../../core/manifest/diagnostics.ts";
import type { OperatorProfile } from "../../../core/manifest/templates/template.ts";
import { makePlan } from "../../../core/plan/plan.ts";
import type { Plan } from "../../../core/plan/plan-format.ts";
import { bullet, inlineMarkdown, MAX_COMMENT_LENGTH } from "../../../core/plan/views/markdown.ts";
import { say } from "../../../core/plan/views/phrase.ts";
import { planMarkdown } from "../../../core/plan/views/plan-markdown.ts";
import { escapeBlock, escapeLine } from "../../../core/text/escape.ts";
import { formatCount, shortened } from "../../../core/text/format.ts";
import { forkPoint, mergedTree, readFirstCommit } from "../../../io/git/commits.ts";
import { addedErrors } from "../../authoring/errors.ts";
import { findWrittenObject } from "../../authoring/objects.ts";
import { allowsPruneSince, type GitSource } from "../../reconcile/git-source.ts";
import { refreshedReview } from "../branch.ts";
import { defuse } from "./defuse.ts";

/** A body is toolgrant's to rewrite while it starts with this. */
export const BODY_MARK = "<!-- toolgrant rewrites this description. Delete this line to keep your own. -->";

const MAX_MESSAGE_LENGTH = 4_000;
const MAX_ERRORS_SHOWN = 10;

export interface ProposalBranch {
  branch: string;
  tip: string;
  /** The tip of the followed branch. */
  base: string;
}

export interface Description {
  /** The commit's subject, and the same made safe for the forge. */
  subject: string;
  title: string;
  body: string;
  /** Who made the proposal. */
  by: string;
  /** For a refresh: the Review, its Connector, and the digest that the Review would have. */
  review: string | null;
  connector: string | null;
  digest: string | null;
}

function newErrorLines(before: CompiledConfig, after: CompiledConfig): string[] {
  const errors = addedErrors(before, after);
  if (errors.length === 0) return [];
  const shown = errors.slice(0, MAX_ERRORS_SHOWN).map((error) => bullet(say`${formatDiagnostic(error)}`));
  return [`**This needs an edit.** It brings ${formatCount(errors.length, "error")}.`, shown.join("\n")];
}

/** The message is indented, which makes it a block of code whatever it holds. */
function quotedMessage(message: string): string[] {
  const text = shortened(escapeBlock(message.trim()), MAX_MESSAGE_LENGTH);
  return text === "" ? [] : [text.replace(/^(?=.)/gm, "    ")];
}

/** The plan gets the room that the rest leaves. The limit is GitHub's, and the other forges allow more. */
function bodyWith(introduction: string[], plan: Plan, trailers: string[]): string {
  for (let room = MAX_COMMENT_LENGTH; ; room *= 0.9) {
    const parts = [...introduction, planMarkdown(plan, room)].map(defuse);
    const body = [BODY_MARK, ...parts, ...trailers].join("\n\n");
    if (body.length <= MAX_COMMENT_LENGTH) return body;
  }
}

/** The branch must have been fetched. */
export async function describeProposal(
  source: GitSource,
  profile: OperatorProfile,
  { branch, tip, base }: ProposalBranch,
): Promise<Description> {
  const { git } = source.mirror;
  const compileAt = async (tree: string): Promise<CompiledConfig> =>
    compile((await source.readFolder(tree)).files, profile);
  const fork = (await forkPoint(git, base, tip)) ?? base;
  const merged = fork === base ? tip : await mergedTree(git, base, tip);
  const before = await compileAt(merged ? base : fork);
  const after = await compileAt(merged ?? tip);
  const plan = makePlan({ desired: after.objects, live: before.objects, holds: [], generation: null });

  const { subject, body: message } = await readFirstCommit(git, base, tip);
  const conflict = say`**This may conflict with ${source.branch}.** The plan starts from where the branch began.`;
  const introduction = [
    ...quotedMessage(message),
    ...(merged ? [] : [inlineMarkdown(conflict)]),
    ...newErrorLines(before, after),
  ];
  // A squash merge may keep the body and drop the commits' messages.
  const allowsPrune = await allowsPruneSince(git, fork, tip);

  const review = refreshedReview(source, branch) ?? null;
  const refreshed = review === null ? undefined : findWrittenObject(after, "Review", review);
  return {
    subject,
    title: defuse(escapeLine(subject)) || branch,
    body: bodyWith(introduction, plan, allowsPrune ? ["Allow-Prune: yes"] : []),
    by: /^Proposed-by: (.+)$/m.exec(message)?.[1] ?? "controller",
    review,
    connector: refreshed?.manifest.spec.connector ?? null,
    digest: refreshed?.digest ?? null,
  };
}
