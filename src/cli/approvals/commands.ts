import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { examples, withPagingFlags } from "../flags.ts";

export function addRequestCommand(program: Command, lazily: LazyAction): void {
  program
    .command("request")
    .description("Ask for a Grant's tools for a time, or list the Grants that you may ask for")
    .argument("[grant]", "a Grant with onRequest")
    .option("--for <duration>", "how long, from the approval; by default 1h, or the Grant's limit if less")
    .option("--reason <text>", "why, for the approver and the trail")
    .addHelpText("after", examples("request", 'request refunds --for 2h --reason "SUP-412"'))
    .action(lazily(async () => (await import("./request.ts")).requestCommand));
}

export function addApprovalCommands(program: Command, lazily: LazyAction): void {
  const approvals = program
    .command("approvals")
    .description("List, approve and reject calls and requests for access");

  const states = ["pending", "approved", "rejected", "spent", "expired", "cancelled", "all"];
  withPagingFlags(approvals.command("list", { isDefault: true }))
    .description("List the calls, or the requests for access, that wait for a person")
    .addOption(
      new Option("--kind <kind>", "what was asked for").choices(["call", "access", "all"]).default("call"),
    )
    .addOption(new Option("--state <state>", "which to list").choices(states).default("pending"))
    .option("--id <id>", "only this request, of whatever kind and state")
    .addHelpText("after", examples("approvals list", "approvals list --kind access --state approved"))
    .action(lazily(async () => (await import("./approvals.ts")).approvalsListCommand));

  const descriptions = {
    approve: "Allow the call once, or start the access, as the person whose token is in TOOLGRANT_TOKEN",
    reject: "Refuse a request, take back an approval that is not spent, or end access early",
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
