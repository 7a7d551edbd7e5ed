import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { examples, withPagingFlags } from "../flags.ts";

export function addApprovalCommands(program: Command, lazily: LazyAction): void {
  const approvals = program.command("approvals").description("List, approve and reject calls");

  const states = ["pending", "approved", "rejected", "spent", "expired", "cancelled", "all"];
  withPagingFlags(approvals.command("list", { isDefault: true }))
    .description("List the calls that wait for a person, with their arguments")
    .addOption(new Option("--state <state>", "which to list").choices(states).default("pending"))
    .option("--id <id>", "only this request, in whatever state")
    .addHelpText("after", examples("approvals list"))
    .action(lazily(async () => (await import("./approvals.ts")).approvalsListCommand));

  const descriptions = {
    approve: "Allow the call once, as the person whose token is in TOOLGRANT_TOKEN",
    reject: "Refuse the call, or take back an approval that is not spent",
  };
  const handlers = { approve: "approvalsApproveCommand", reject: "approvalsRejectCommand" } as const;
  for (const verb of ["approve", "reject"] as const) {
    approvals
      .command(verb)
      .description(descriptions[verb])
      .argument("<id>", "the approval's id")
      .option("--reason <text>", "why, for the trail")
      .addHelpText("after", examples(`approvals ${verb} 3b8e0c5a91d2f467 --reason "CHG-118"`))
      .action(lazily(async () => (await import("./approvals.ts"))[handlers[verb]]));
  }
}
