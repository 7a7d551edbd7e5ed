import { resolve } from "node:path";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { isFault } from "../../core/fault.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { makePlan } from "../../core/plan/plan.ts";
import type { Plan, PlanNotice } from "../../core/plan/plan-format.ts";
import { planMarkdown } from "../../core/plan/views/plan-markdown.ts";
import { planText } from "../../core/plan/views/plan-terminal.ts";
import { buildProfile } from "../../io/files/profile.ts";
import { loadValidConfig } from "../authoring/config.ts";
import type { Cli } from "../context.ts";
import { parseTimeFlag } from "../flag-values.ts";
import { savePlan } from "./saved-plan.ts";

interface PlanOptions {
  against?: string;
  replay?: string;
  out?: string;
  format: "text" | "markdown";
  detailedExitcode?: boolean;
}

/** The profile with the templates as they were at `commit`. Returns undefined if one of them is invalid. */
async function profileAt(
  cli: Cli,
  { profile }: CompiledConfig,
  commit: string,
): Promise<OperatorProfile | undefined> {
  const { templatesDir } = cli.settings;
  const { templatesAt } = await import("../../io/git/worktree.ts");
  const templates = templatesDir === undefined ? undefined : await templatesAt(cli.dir, commit, templatesDir);
  // The base is never held to the strict profile: the pull request may be the one that makes it comply.
  if (templates === undefined) return { templates: profile.templates, strict: false };
  try {
    return buildProfile(templates, false);
  } catch (error) {
    if (isFault(error, "invalid_template")) return undefined;
    throw error;
  }
}

/**
 * Plans against the newest valid commit in the history of `ref`. A controller never applied the invalid commits
 * after that one, so the pull request that repairs them also brings in their changes.
 */
async function planAgainst(cli: Cli, desired: CompiledConfig, ref: string): Promise<Plan> {
  const { historyAt } = await import("../../io/git/worktree.ts");
  const planFrom = (live: readonly ManifestRecord[], ...notices: PlanNotice[]): Plan => {
    const result = makePlan({ desired: desired.objects, live, holds: [], generation: null });
    return { ...result, notices: [...notices, ...result.notices] };
  };
  let newestInvalid: CompiledConfig | undefined;
  for await (const { commit, files } of historyAt(cli.dir, ref)) {
    const profile = await profileAt(cli, desired, commit);
    const base = compile(files, profile ?? buildProfile([], false));
    const isValid = base.valid && profile !== undefined;
    if (isValid && newestInvalid)
      return planFrom(base.objects, { type: "invalid_base", ref, comparedWith: commit });
    if (isValid) return planFrom(base.objects);
    newestInvalid ??= base;
  }
  return planFrom(newestInvalid?.objects ?? [], { type: "invalid_base", ref });
}

async function planLive(cli: Cli, desired: CompiledConfig, period: string | undefined): Promise<Plan> {
  const since = period && parseTimeFlag("--replay", period);
  const client = await cli.client();
  const { objects: live, holds, generation } = await client.call("applied", {});
  const plan = makePlan({ desired: desired.objects, live, holds, generation });
  if (!since) return plan;
  const { replayCalls } = await import("../../control/audit/replay.ts");
  const { db, states } = client.local.control;
  const replay = await replayCalls(db, (await states.cached()).policy, desired.policy, since);
  return { ...plan, replay: { since: period, ...replay } };
}

export async function planCommand(cli: Cli, options: PlanOptions): Promise<void> {
  const desired = await loadValidConfig(cli);
  const result =
    options.against === undefined
      ? await planLive(cli, desired, options.replay)
      : await planAgainst(cli, desired, options.against);
  if (options.out !== undefined) {
    const { workTreeRevision } = await import("../../io/git/worktree.ts");
    await savePlan(resolve(cli.host.cwd, options.out), {
      ...result,
      revision: await workTreeRevision(cli.dir),
      objects: desired.objects,
    });
  }
  cli.print(result, options.format === "markdown" ? planMarkdown : (data) => planText(data, cli.colors));
  if (options.out !== undefined)
    cli.note(`Saved. To apply exactly this: toolgrant apply --plan ${options.out}`);
  if (options.detailedExitcode && result.changes.length > 0) cli.exitWith(2);
}
