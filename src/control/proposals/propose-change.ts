// Proposals through the API. An operation never changes a manifest: it proposes a commit, which a person
// merges.
import Type, { type Static } from "typebox";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { diagnosticMatcher, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import { makePlan } from "../../core/plan/plan.ts";
import { PlanSchema } from "../../core/plan/plan-format.ts";
import { prefixFault } from "../../core/status/problem.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { loadProfile } from "../../io/files/profile.ts";
import { insertProposalHold } from "../../io/postgres/tables/holds.ts";
import type { ManifestChange } from "../authoring/editor.ts";
import type { Control, ProposalBase } from "../control.ts";
import type { OperationContext } from "../operations/define.ts";
import { stageProposal } from "./stage.ts";
import { appliedBase } from "./workspace.ts";

const UNPUBLISHED = { branch: null, commit: null, pullRequestUrl: null };
const MAX_WARNINGS_SHOWN = 20;

export const ProposalSchema = closedObject({
  branch: orNull(Type.String({ description: "Null if there is no repository, or nothing would change." })),
  commit: orNull(Type.String()),
  pullRequestUrl: orNull(Type.String({ description: "Opens the pull request, where the host is known." })),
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
});
export type Proposal = Static<typeof ProposalSchema>;

export interface ProposalRequest {
  /** The commit's subject, from which the branch is named. */
  title: string;
  reason?: string | undefined;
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
function commitMessage({ title, reason }: ProposalRequest, by: string): string {
  const why = reason === undefined ? [] : [`Reason: ${escapeLine(reason)}`];
  return [escapeLine(title), "", ...why, `Proposed-by: ${escapeLine(by)}`, ""].join("\n");
}

function newWarnings(before: CompiledConfig, after: CompiledConfig): string[] {
  const wasThere = diagnosticMatcher(before.diagnostics);
  return after.diagnostics
    .filter((one) => !wasThere(one))
    .slice(0, MAX_WARNINGS_SHOWN)
    .map(formatDiagnostic);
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
  const plan = makePlan({
    desired: after.objects,
    // An invalid base was never applied. Merging this repair would also apply the base's own changes, so the
    // plan then compares with the applied state.
    live: config.valid ? config.objects : [...state.objects.values()],
    holds: state.holdList,
    generation: state.generation?.id ?? null,
  });

  const topic = request.title
    .toLowerCase()
    .replace(/\b(the|of) /g, "")
    .replace(/[^a-z0-9]+/g, "-");
  const message = commitMessage(request, actor.subject);
  const published = texts.size > 0 ? await base.publish?.(texts, { topic, message }) : undefined;
  const { branch, commit, pullRequestUrl } = published ?? UNPUBLISHED;
  await record({ branch, commit, changed: [...texts.keys()] });
  const files = base.publish
    ? undefined
    : [...texts].map(([path, text]) => ({ path, content: text || null }));
  return { branch, commit, pullRequestUrl, plan, files, warnings: newWarnings(config, after) };
}

/**
 * Places a hold on the target at once, then proposes the change that removes or disables it. The hold ends
 * when that change is applied, and stays in place if the proposal fails.
 */
export async function holdAndPropose(
  context: OperationContext,
  target: string,
  request: ProposalRequest,
): Promise<Proposal> {
  const reason = request.reason ?? request.title;
  await context.audited(
    (tx) => insertProposalHold(tx, target, reason, context.actor.subject),
    () => ({ held: [target] }),
  );
  return proposeChange(context, request).catch(
    prefixFault(`${target} is now held, but the proposal failed.`),
  );
}
