import type { Compiled } from "../../core/compile/compile.ts";
import { makePlan } from "../../core/plan/plan.ts";
import type { Plan } from "../../core/plan/plan-format.ts";
import { planMarkdown } from "../../core/plan/views/plan-markdown.ts";
import { planText } from "../../core/plan/views/plan-terminal.ts";
import { quoted } from "../../core/text/inert.ts";
import { loadValidConfig } from "../authoring/config.ts";
import type { Cli } from "../context.ts";
import { timeOf } from "../values.ts";
import { savePlan } from "./saved-plan.ts";

interface PlanOptions {
  against?: string;
  replay?: string;
  out?: string;
  format: "text" | "markdown";
  detailedExitcode?: boolean;
}

/** A broken base must not block the pull request that repairs it. */
async function planAgainst(cli: Cli, desired: Compiled, ref: string): Promise<Plan> {
  const { readAtRef } = await import("../../io/git/worktree.ts");
  const files = await readAtRef(cli.dir, ref);
  const unreadable = files
    .filter(({ opaque, broken }) => opaque || broken.length > 0)
    .map(({ file }) => file);
  if (unreadable.length > 0) {
    cli.note(
      `At ${quoted(ref)} these have errors, so what they declare shows as new: ${unreadable.join(", ")}`,
    );
  }
  return makePlan({
    desired: desired.objects,
    live: files.flatMap(({ objects }) => objects),
    holds: [],
    generation: null,
  });
}

async function planLive(cli: Cli, desired: Compiled, period: string | undefined): Promise<Plan> {
  const since = period && timeOf("--replay", period);
  const client = await cli.client();
  const { objects: live, holds, generation } = await client.call("applied", {});
  const plan = makePlan({ desired: desired.objects, live, holds, generation });
  if (!since) return plan;
  const { replayCalls } = await import("../../control/audit/replay.ts");
  const { db, states } = client.local.control;
  const replay = await replayCalls(db, (await states.cached()).policy, desired.policy, since);
  return { ...plan, replay: { since: period, ...replay } };
}

export async function plan(cli: Cli, options: PlanOptions): Promise<void> {
  const desired = await loadValidConfig(cli);
  const made =
    options.against === undefined
      ? await planLive(cli, desired, options.replay)
      : await planAgainst(cli, desired, options.against);
  if (options.out !== undefined) {
    const { workTreeRevision } = await import("../../io/git/worktree.ts");
    await savePlan(options.out, {
      ...made,
      revision: await workTreeRevision(cli.dir),
      objects: desired.objects,
    });
  }
  cli.print(made, options.format === "markdown" ? planMarkdown : (data) => planText(data, cli.colors));
  if (options.out !== undefined)
    cli.note(`Saved. To apply exactly this: toolgrant apply --plan ${options.out}`);
  if (options.detailedExitcode && made.changes.length > 0) cli.exitWith(2);
}
