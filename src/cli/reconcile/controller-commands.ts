import type { Command } from "commander";
import type { Lazily } from "../context.ts";
import { examples, wholeNumber } from "../flags.ts";

export function addControllerCommands(program: Command, lazily: Lazily): void {
  program
    .command("status")
    .description("Show what is applied, what is in the way, the Connectors and the holds")
    .addHelpText("after", examples("status"))
    .action(lazily(async () => (await import("./status.ts")).status));

  program
    .command("sync")
    .description("Ask the controller to read its source now")
    .option("--wait", "wait for the result; exit 1 if the revision is refused")
    .option("--timeout <duration>", "how long to wait", "5m")
    .option("--accept-rewind <sha>", "follow the branch although it was rewound to this commit")
    .addHelpText("after", examples("sync --wait", "sync --accept-rewind 3f9c2ab --wait"))
    .action(lazily(async () => (await import("./sync.ts")).sync));

  program
    .command("suspend")
    .description("Stop the controller from applying anything; calls and holds go on working")
    .option("--reason <text>", "why, for the trail")
    .addHelpText("after", examples('suspend --reason "change freeze"'))
    .action(lazily(async () => (await import("./sync.ts")).suspend));

  program
    .command("resume")
    .description("Let the controller apply again")
    .option("--reason <text>", "why, for the trail")
    .addHelpText("after", examples("resume"))
    .action(lazily(async () => (await import("./sync.ts")).resume));

  program
    .command("history")
    .description("List what was applied and who did what; to roll back, git revert")
    .option("--limit <count>", "how many of each", wholeNumber, 20)
    .addHelpText("after", examples("history --limit 100"))
    .action(lazily(async () => (await import("./history.ts")).history));
}
