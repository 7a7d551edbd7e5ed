import { type Command, Option } from "commander";
import { HISTORY_KINDS } from "../../core/status/history-kinds.ts";
import type { LazyAction } from "../context.ts";
import { commaList, examples, formatOption, wholeNumber } from "../flags.ts";

export function addPlanCommands(program: Command, lazily: LazyAction): void {
  program
    .command("plan")
    .description("Show who would gain and lose what, and which objects would change")
    .addOption(
      new Option("--against <ref>", "compare with a git ref, using no secret, database or network").conflicts(
        ["replay", "out"],
      ),
    )
    .option("--replay <since>", "decide the recorded calls of this period again, such as 7d")
    .option("--out <file>", "save the plan for `apply --plan`")
    .addOption(formatOption("markdown"))
    .option("--detailed-exitcode", "exit 2 if there are changes")
    .addHelpText("after", examples("plan --replay 7d", "plan --against origin/main --format markdown"))
    .action(lazily(async () => (await import("./plan.ts")).planCommand));

  program
    .command("apply")
    .description("Make the manifests the live state, and run the discoveries that they ask for")
    .option("--plan <file>", "apply a saved plan, without asking")
    .option("-y, --yes", "do not ask")
    .option("--allow-prune", "allow removing everything, or over half of 20 or more objects")
    .option("--take-over", "apply although a controller's repository owns the database")
    .addHelpText("after", examples("apply", "apply --plan saved.json"))
    .action(lazily(async () => (await import("./apply.ts")).applyCommand));

  program
    .command("drift")
    .description(
      "Report where git, the database, upstreams or secrets differ from applied state; exit 2 if so",
    )
    .option("--discover", "ask every enabled upstream first, instead of using the last discovery")
    .addOption(formatOption("markdown"))
    .addHelpText("after", examples("drift --discover", "drift --format markdown"))
    .action(lazily(async () => (await import("./drift.ts")).driftCommand));
}

export function addControllerCommands(program: Command, lazily: LazyAction): void {
  program
    .command("status")
    .description("Show what is applied, what is in the way, the Connectors and the holds")
    .addHelpText("after", examples("status"))
    .action(lazily(async () => (await import("./status.ts")).statusCommand));

  program
    .command("sync")
    .description("Ask the controller to read its source now")
    .option("--wait", "wait for the result; exit 1 if the revision is refused")
    .option("--timeout <duration>", "how long to wait", "5m")
    .option("--accept-rewind <sha>", "follow the branch although it was rewound to this commit")
    .addHelpText("after", examples("sync --wait", "sync --accept-rewind 3f9c2ab --wait"))
    .action(lazily(async () => (await import("./sync.ts")).syncCommand));

  program
    .command("suspend")
    .description("Stop the controller from applying anything; calls and holds go on working")
    .option("--reason <text>", "why, for the trail")
    .addHelpText("after", examples('suspend --reason "change freeze"'))
    .action(lazily(async () => (await import("./sync.ts")).suspendCommand));

  program
    .command("resume")
    .description("Let the controller apply again")
    .option("--reason <text>", "why, for the trail")
    .addHelpText("after", examples("resume"))
    .action(lazily(async () => (await import("./sync.ts")).resumeCommand));

  program
    .command("history")
    .description("List what was applied and who did what; to roll back, git revert")
    .option("--limit <count>", "how many of each", wholeNumber, 20)
    .option("--cursor <cursor>", "go on where an earlier list stopped")
    .option(
      "--kinds <kinds>",
      `only some of ${HISTORY_KINDS.join(", ")} (default: no runs or sign-ins, unless --json)`,
      commaList,
    )
    .option("--by <name>", "only by this subject, or this commit author's name or address")
    .option("--search <text>", "only what contains this, such as an act, a target or a key's id")
    .option("--since <time>", "only from this time on: 7d, a date or an RFC 3339 time")
    .option("--until <time>", "only before this time")
    .addHelpText("after", examples("history --limit 100", "history --kinds holds,keys --since 30d"))
    .action(lazily(async () => (await import("./history.ts")).historyCommand));
}
