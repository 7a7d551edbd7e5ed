import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { examples } from "../flags.ts";

const TARGET_HELP =
  "grant/NAME, connector/NAME, tool/CONNECTOR/NAME, subject/NAME, issuer/NAME, run/ID or credential/CONNECTOR@REV";
const REASON_FLAG = ["--reason <text>", "why, for the trail"] as const;

export function addHoldCommands(program: Command, lazily: LazyAction): void {
  program
    .command("revoke")
    .description("Hold something at once, without git, until it is restored")
    .argument("<target>", TARGET_HELP)
    .requiredOption(...REASON_FLAG)
    .option("-y, --yes", "do not ask, even if the hold locks you out")
    .addHelpText(
      "after",
      examples('revoke grant/payments --reason "INC-2041"', 'revoke subject/ci-bot --reason "leak"'),
    )
    .action(lazily(async () => (await import("./holds.ts")).revokeCommand));

  program
    .command("disable")
    .description("Hold a Connector: nothing more is sent to its server")
    .argument("<connector>", "the Connector's name")
    .option("--clear-secret", "also erase its stored credentials and hold its Grants")
    .requiredOption(...REASON_FLAG)
    .addHelpText("after", examples('disable tracker --clear-secret --reason "token leaked"'))
    .action(lazily(async () => (await import("./holds.ts")).disableCommand));

  program
    .command("restore")
    .description("End a hold")
    .argument("<target>", TARGET_HELP)
    .requiredOption(...REASON_FLAG)
    .option("--hold <id>", "which of the target's holds to end (default: its only one, or else your own)")
    .addOption(new Option("--all", "end every hold on the target").conflicts("hold"))
    .addHelpText("after", examples('restore grant/payments --reason "INC-2041 closed"'))
    .action(lazily(async () => (await import("./holds.ts")).restoreCommand));
}
