// Proposals through the API. An operation never changes a manifest: it proposes a commit, which a person
// merges.
import Type, { type Static } from "typebox";
import { fatalErrors } from "../../core/compile/applicable.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { expiredGrants } from "../../core/compile/expiry.ts";
import { type Diagnostic, diagnosticMatcher, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import { changedObjects, guardedRemovals, tripsPruneGuard } from "../../core/plan/changes.ts";
import { makePlan } from "../../core/plan/plan.ts";
import { PlanSchema } from "../../core/plan/plan-format.ts";
import { prefixFault } from "../../core/status/problem.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { loadProfile } from "../../io/files/profile.ts";
import { insertProposalHold } from "../../io/postgres/tables/holds.ts";
import type { ManifestChange } from "../authoring/editor.ts";
import { unrecordedReadLines } from "../authoring/unrecorded-reads.ts";
import type { Control, ProposalBase } from "../control.ts";
import type { OperationContext } from "../operations/define.ts";
import { Reason } from "../operations/fields.ts";
import { stageProposal } from "./stage.ts";
import { appliedBase } from "./workspace.ts";

const UNPUBLISHED = { branch: null, commit: null, pullRequestUrl: null };
const MAX_WARNINGS_SHOWN = 20;
const MAX_TOPIC_LENGTH = 80;

export const ProposalSchema = closedObject({
  branch: orNull(Type.String({ description: "Null in a dry run, or with no repository or no change." })),
  commit: orNull(Type.String()),
  pullRequestUrl: orNull(
    Type.String({
      description: "With a forge, the pull request. Otherwise a page that opens one, if the host is known.",
    }),
  ),
  pullRequest: Type.Optional(
    closedObject(
      {
        number: orNull(Type.Integer()),
        problem: orNull(Type.String({ description: "Why it is not open yet. The controller keeps trying." })),
      },
      { description: "Given if a branch was pushed, and the server has a forge." },
    ),
  ),
  plan: PlanSchema,
  files: Type.Optional(
    Type.Array(
      closedObject({
        path: Type.String({ description: "In the config directory." }),
        content: orNull(Type.String({ description: "Null: delete the file." })),
      }),
      { description: "What to save, if there is no repository to push to." },
    ),
  ),
  warnings: Type.Array(Type.String()),
  pruneGuard: Type.Optional(
    closedObject(
      {
        removed: Type.Integer(),
        of: Type.Integer(),
        allowed: Type.Boolean({ description: "The commit has the trailer that lets it pass." }),
      },
      { description: "Given if the change removes enough objects to trip the prune guard." },
    ),
  ),
});
export type Proposal = Static<typeof ProposalSchema>;

/** The inputs that say how a change is proposed. */
export const ProposalOptions = closedObject({
  reason: Type.Optional(Reason),
  dryRun: Type.Optional(Type.Boolean({ description: "Only give the plan. Nothing is pushed or held." })),
  allowPrune: Type.Optional(
    Type.Boolean({ description: "Add the trailer Allow-Prune: yes, if the prune guard needs it." }),
  ),
});

export interface ProposalRequest extends Static<typeof ProposalOptions> {
  /** The commit's subject, from which the branch is named. */
  title: string | ((before: CompiledConfig, after: CompiledConfig) => string);
  /**
   * Returns the changes to make to the newest configuration. An edit starts from the object as it is written.
   */
  edit(config: CompiledConfig): ManifestChange[] | Promise<ManifestChange[]>;
}

/** The newest configuration: that of the controller's source, or else what was applied. */
export async function openProposalBase(
  control: Control,
): Promise<{ base: ProposalBase; config: CompiledConfig }> {
  const base = (await control.workspace?.open()) ?? appliedBase(await control.states.fresh());
  return { base, config: compile(base.files, loadProfile(control.settings)) };
}

/**
 * The user's texts are escaped to one line and follow a label, so that neither can forge a trailer such as
 * Allow-Prune.
 */
function commitMessage(title: string, reason: string | undefined, by: string, allowsPrune: boolean): string {
  const why = reason === undefined ? [] : [`Reason: ${escapeLine(reason)}`];
  const prune = allowsPrune ? ["Allow-Prune: yes"] : [];
  return [escapeLine(title), "", ...why, `Proposed-by: ${escapeLine(by)}`, ...prune, ""].join("\n");
}

function branchTopic(title: string): string {
  return title
    .toLowerCase()
    .replace(/\b(the|of) /g, "")
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, MAX_TOPIC_LENGTH)
    .replace(/-$/, "");
}

function newWarnings(before: CompiledConfig, after: CompiledConfig, now: number): string[] {
  const warningsOf = (config: CompiledConfig): Diagnostic[] => [
    ...expiredGrants(config, now),
    ...config.diagnostics,
  ];
  const wasThere = diagnosticMatcher(warningsOf(before));
  const added = warningsOf(after).filter((one) => !wasThere(one));
  return [...unrecordedReadLines({ before, after }), ...added.map(formatDiagnostic)].slice(
    0,
    MAX_WARNINGS_SHOWN,
  );
}

type Objects = readonly ManifestRecord[];
type Removal = { removed: number; of: number };

function guardedRemoval(desired: Objects, live: Objects): Removal | undefined {
  const files = changedObjects(desired, live).deleted.map(({ file }) => file);
  return tripsPruneGuard(guardedRemovals(files, desired), live.length)
    ? { removed: files.length, of: live.length }
    : undefined;
}

/**
 * The guard compares a commit with what is applied, which may be the base or still something older. If the base trips
 * it already, that removal is somebody else's, and is not this proposal's to allow.
 */
function removalToAllow(after: Objects, base: Objects, applied: Objects): Removal | undefined {
  const own = guardedRemoval(after, base);
  return own ?? (guardedRemoval(base, applied) ? undefined : guardedRemoval(after, applied));
}

/**
 * Validates a change to the manifests, commits it to a new branch, and records who asked. It applies nothing.
 */
export async function proposeChange(
  { control, actor, record }: OperationContext,
  request: ProposalRequest,
): Promise<Proposal> {
  const { base, config } = await openProposalBase(control);
  const { texts, after } = await stageProposal(base, config, await request.edit(config));
  const state = await control.states.fresh();
  const applied = [...state.objects.values()];
  // A base with fatal errors was never applied. Merging this repair would also apply the base's own changes, so
  // the plan then compares with the applied state.
  const live = fatalErrors(config).length === 0 ? config.objects : applied;
  const now = Date.now();
  const generation = state.generation?.id ?? null;
  const removal = removalToAllow(after.objects, live, applied);
  const allowed = Boolean(removal && request.allowPrune && base.publish);
  const preview = {
    ...UNPUBLISHED,
    plan: makePlan({ desired: after.objects, live, holds: state.holdList, generation, at: now }),
    files: base.publish ? undefined : [...texts].map(([path, text]) => ({ path, content: text || null })),
    warnings: newWarnings(config, after, now),
    pruneGuard: removal && { ...removal, allowed },
  };
  if (request.dryRun) return preview;

  const title = typeof request.title === "string" ? request.title : request.title(config, after);
  const message = commitMessage(title, request.reason, actor.subject, allowed);
  const published =
    texts.size > 0 ? await base.publish?.(texts, { topic: branchTopic(title), message }) : undefined;
  const { branch, commit, pullRequestUrl } = published ?? UNPUBLISHED;
  await record({ branch, commit, changed: [...texts.keys()], ...(pullRequestUrl && { pullRequestUrl }) });
  return { ...preview, ...published };
}

/**
 * Places a hold on the target at once, then proposes the change that removes or disables it. The hold ends
 * when that change is applied, and stays in place if the proposal fails.
 */
export async function holdAndPropose(
  context: OperationContext,
  target: string,
  request: ProposalRequest & { title: string },
): Promise<Proposal> {
  if (request.dryRun) return proposeChange(context, request);
  const reason = request.reason ?? request.title;
  await context.audited(
    (tx) => insertProposalHold(tx, target, reason, context.actor.subject),
    (repeats) => ({ reason, held: [target], ...repeats }),
  );
  return proposeChange(context, request).catch(
    prefixFault(`${target} is now held, but the proposal failed.`),
  );
}
