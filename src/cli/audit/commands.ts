import { type Command, InvalidArgumentError, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples, withPagingFlags } from "../flags.ts";

const TIME_HELP = "a time ago (90d), a date or an RFC 3339 time";

/** Accepts an event's number, or a head of the chain (NUMBER:HASH), and returns the number. */
function eventNumber(value: string): number {
  const seq = /^([0-9]{1,15})(:[0-9a-f]{64})?$/.exec(value.trim())?.[1];
  if (seq === undefined) throw new InvalidArgumentError("Give an event's number, or a head.");
  return Number(seq);
}

function includedParts(value: string, earlier?: string[]): string[] {
  const parts = commaList(value, earlier);
  if (parts.every((part) => part === "arguments" || part === "results")) return parts;
  throw new InvalidArgumentError("Give arguments, results, or both with a comma between.");
}

function withCallFilter(command: Command): Command {
  return command
    .option("--since <time>", "a time ago (24h), a date or an RFC 3339 time")
    .option("--until <time>", "only calls before this")
    .option("--subject <name>", "only this caller, and the runs that it started")
    .option("--key <id>", "only this API key or sign-in, and the runs that it started")
    .option("--run <id>", "only this run and its children, or this campaign")
    .option("--connector <name>", "only this Connector")
    .option("--tool <name>", "only this tool: TOOL, CONNECTOR.TOOL, or the name that agents see")
    .option("--grant <name>", "only what this Grant allowed, or came closest to");
}

export function addReceiptCommands(program: Command, lazily: LazyAction): void {
  const calls = program.command("calls").description("List receipts, and decide unresolved calls");

  const outcomes = ["denied", "pending", "completed", "failed", "unresolved", "resolved", "abandoned"];
  withPagingFlags(withCallFilter(calls.command("list")))
    .description("List receipts, newest first")
    .addOption(new Option("--outcome <outcome>", "only this outcome").choices(outcomes))
    .option("--lost-reads", "with --outcome unresolved, also the reads that need no decision")
    .addHelpText(
      "after",
      examples(
        "calls list --outcome denied --since 24h",
        "calls list --tool tracker.create_issue --since 2027-03-01 --until 2027-04-01",
      ),
    )
    .action(lazily(async () => (await import("./calls.ts")).callsListCommand));

  calls
    .command("show")
    .description("Show one receipt in full")
    .argument("<id>", "the invocation id")
    .addHelpText("after", examples("calls show 01a3f0c2-5b7e-7c41-9d02-6e8f1a2b3c4d"))
    .action(lazily(async () => (await import("./calls.ts")).callsShowCommand));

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
    .action(lazily(async () => (await import("./calls.ts")).callsResolveCommand));

  withCallFilter(calls.command("abandon"))
    .description("Give up on finding out whether unresolved calls took effect, which unblocks their run")
    .argument("[id]", "the invocation id; without it, every unresolved call that the filters match")
    .requiredOption("--reason <text>", "why, for the trail")
    .addHelpText(
      "after",
      examples(
        'calls abandon --run 9f2c41d07b3e8a65 --reason "task cancelled"',
        'calls abandon --connector tracker --since 2h --reason "the tracker was down"',
      ),
    )
    .action(lazily(async () => (await import("./calls.ts")).callsAbandonCommand));
}

export function addAuditCommands(program: Command, lazily: LazyAction): void {
  const audit = program.command("audit").description("Verify, export and prune the trail");

  audit
    .command("verify")
    .description("Recompute the hash chain, and print its head; exit 1 if it is broken")
    .option("--head <head>", "a head that was printed earlier, which the chain must pass through")
    .addHelpText("after", examples("audit verify", 'audit verify --head "$(cat saved-head)"'))
    .action(lazily(async () => (await import("./chain.ts")).auditVerifyCommand));

  audit
    .command("export")
    .description("Write the sealed events, or their records, to stdout, oldest first")
    .addOption(
      new Option("--format <format>", "how to write them")
        .choices(["jsonl", "csv", "records"])
        .default("jsonl"),
    )
    .option("--since <time>", TIME_HELP)
    .option("--until, --before <time>", "likewise")
    .option("--after <number>", "go on after this event or head", eventNumber)
    .option("--include <parts>", "with records: arguments, results or both", includedParts)
    .option("--follow", "with records: keep writing them as they happen")
    .addHelpText(
      "after",
      examples(
        "audit export --before 90d > old.jsonl",
        "audit export --since 24h --format csv > day.csv",
        "audit export --format records --since 1h --follow",
      ),
    )
    .action(lazily(async () => (await import("./export.ts")).auditExportCommand));

  audit
    .command("prune")
    .description("Verify the oldest settled events, then remove them for good")
    .requiredOption("--before <time>", TIME_HELP)
    .option("--reason <text>", "why, for the trail")
    .option("--force", "go on if the chain is broken, and record the break")
    .option("--yes", "do not ask on a terminal")
    .addHelpText("after", examples("audit prune --before 90d"))
    .action(lazily(async () => (await import("./chain.ts")).auditPruneCommand));
}
