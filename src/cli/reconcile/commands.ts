import { type Command, Option } from "commander";
import type { Lazily } from "../context.ts";
import { examples, format } from "../flags.ts";

export function addReconcileCommands(program: Command, lazily: Lazily): void {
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
    .addOption(format("markdown"))
    .option("--detailed-exitcode", "exit 2 if there are changes")
    .addHelpText("after", examples("plan --replay 7d", "plan --against origin/main --format markdown"))
    .action(lazily(async () => (await import("./plan.ts")).plan));

  program
    .command("apply")
    .description("Make the manifests the live state, and run the discoveries that they ask for")
    .option("--plan <file>", "apply a saved plan, without asking")
    .option("-y, --yes", "do not ask")
    .option("--allow-prune", "allow removing everything, or over half of 20 or more objects")
    .option("--take-over", "apply although a controller's repository owns the database")
    .addHelpText("after", examples("apply", "apply --plan saved.json"))
    .action(lazily(async () => (await import("./apply.ts")).apply));

  program
    .command("drift")
    .description(
      "Report where git, the database, upstreams or secrets differ from applied state; exit 2 if so",
    )
    .option("--discover", "ask every enabled upstream first, instead of using the last discovery")
    .addOption(format("markdown"))
    .addHelpText("after", examples("drift --discover", "drift --format markdown"))
    .action(lazily(async () => (await import("./drift.ts")).drift));

  program
    .command("catalog")
    .description(
      "List the templates, and the Connectors with what each needs next; or the tools last discovered for one",
    )
    .argument("[connector]", "with --json, its tools in the form that `review --catalog` reads")
    .addHelpText("after", examples("catalog", "catalog tracker --json > /tmp/tracker.json"))
    .action(lazily(async () => (await import("../connectors/catalog.ts")).catalog));

  program
    .command("check")
    .description(
      "Try an applied Connector for real: compare digests, make one granted read, print its receipt",
    )
    .argument("<connector>", "the Connector's name")
    .argument("[tool]", "a read tool; by default, a granted one whose arguments its Grant settles")
    .argument("[arguments]", "a JSON object")
    .addHelpText("after", examples("check github", `check tracker get_issue '{"key": "PAY-1"}'`))
    .action(lazily(async () => (await import("../broker/check.ts")).check));
}
