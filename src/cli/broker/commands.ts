import { type Command, Option } from "commander";
import type { Lazily } from "../context.ts";
import { examples, list, paged } from "../flags.ts";
import { addRunsAndApprovals } from "../runs/commands.ts";

function addKeyCommands(key: Command, lazily: Lazily): void {
  key
    .command("create")
    .description("Make a key, and show how to give it to an MCP client")
    .requiredOption("--subject <name>", "who it identifies")
    .option("--groups <groups>", "the groups that it is in", list)
    .option("--admin", "mark it as an administrator's; it needs Grants all the same")
    .option("--ttl <duration>", "how long it lasts", "90d")
    .addHelpText("after", examples("key create --subject ci-bot --groups payments --ttl 30d"))
    .action(lazily(async () => (await import("../identity/keys.ts")).create));

  key
    .command("list")
    .description("List the keys; their tokens are not stored")
    .addHelpText("after", examples("key list"))
    .action(lazily(async () => (await import("../identity/keys.ts")).list));

  key
    .command("revoke")
    .description("End a key at once, for good")
    .argument("<id>", "the key's id, or its token")
    .option("--reason <text>", "why, for the trail")
    .addHelpText("after", examples('key revoke 5c1f0e9ab2d4 --reason "pasted in a ticket"'))
    .action(lazily(async () => (await import("../identity/keys.ts")).revoke));
}

function addReceiptCommands(calls: Command, lazily: Lazily): void {
  const outcomes = ["denied", "pending", "completed", "failed", "unresolved", "resolved", "abandoned"];
  paged(calls.command("list"))
    .description("List receipts, newest first")
    .addOption(new Option("--outcome <outcome>", "only this outcome").choices(outcomes))
    .option("--since <time>", "a time ago (24h), a date or an RFC 3339 time")
    .option("--until <time>", "only calls before this")
    .option("--subject <name>", "only this caller")
    .option("--key <id>", "only this API key, and the runs that it started")
    .option("--run <id>", "only this run and its children, or this campaign")
    .option("--connector <name>", "only this Connector")
    .option("--tool <name>", "only this tool, as TOOL or CONNECTOR.TOOL")
    .option("--grant <name>", "only what this Grant allowed, or came closest to")
    .addHelpText(
      "after",
      examples(
        "calls list --outcome denied --since 24h",
        "calls list --tool tracker.create_issue --since 2027-03-01 --until 2027-04-01",
      ),
    )
    .action(lazily(async () => (await import("../audit/calls.ts")).list));

  calls
    .command("show")
    .description("Show one receipt in full")
    .argument("<id>", "the invocation id")
    .addHelpText("after", examples("calls show 01a3f0c2-5b7e-7c41-9d02-6e8f1a2b3c4d"))
    .action(lazily(async () => (await import("../audit/calls.ts")).show));

  calls
    .command("resolve")
    .description("Record whether an unresolved call took effect, which unblocks its run")
    .argument("<id>", "the invocation id")
    .addOption(
      new Option("--as <finding>", "what you found")
        .choices(["happened", "not-happened"])
        .makeOptionMandatory(),
    )
    .requiredOption("--reason <text>", "how you know, for the trail")
    .addHelpText(
      "after",
      examples('calls resolve 01a3f0c2-5b7e-7c41-9d02-6e8f1a2b3c4d --as happened --reason "PAY-9 exists"'),
    )
    .action(lazily(async () => (await import("../audit/calls.ts")).resolve));

  calls
    .command("abandon")
    .description("Give up on finding out whether unresolved calls took effect, which unblocks their run")
    .argument("[id]", "the invocation id")
    .option("--run <id>", "instead, every unresolved call of this run and its children")
    .requiredOption("--reason <text>", "why, for the trail")
    .addHelpText("after", examples('calls abandon --run 9f2c41d07b3e8a65 --reason "task cancelled"'))
    .action(lazily(async () => (await import("../audit/calls.ts")).abandon));
}

export function addCallerCommands(program: Command, lazily: Lazily): void {
  addKeyCommands(program.command("key").description("Make, list and revoke API keys"), lazily);

  program
    .command("call")
    .description("Call a tool through the broker's checks, as TOOLGRANT_TOKEN's key or as local:<your user>")
    .argument("<connector>", "the Connector's name")
    .argument("<tool>", "the server's name for the tool")
    .argument("[arguments]", "a JSON object")
    .option("--args <json>", "the same, as a flag")
    .addHelpText("after", examples(`call tracker get_issue '{"key": "PAY-1"}'`))
    .action(lazily(async () => (await import("./call.ts")).call));

  addReceiptCommands(
    program.command("calls").description("List receipts, and decide unresolved calls"),
    lazily,
  );
  addRunsAndApprovals(program, lazily);
}
