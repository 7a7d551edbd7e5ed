import type { Command } from "commander";
import type { Lazily } from "../context.ts";
import { examples, format, list } from "../flags.ts";

const GROUPS = [
  "--groups <groups>",
  "the caller's groups (default: those of the subject's keys)",
  list,
] as const;

export function addQuestionCommands(program: Command, lazily: Lazily): void {
  program
    .command("explain")
    .description("Say why a call would be allowed or refused now, without making it")
    .argument("<connector>", "the Connector's name")
    .argument("<tool>", "the server's name for the tool")
    .argument("[arguments]", "a JSON object; without it, the question is whether the tool is listed")
    .option("--args <json>", "the same, as a flag")
    .option("--subject <name>", "the caller")
    .option(...GROUPS)
    .addHelpText("after", examples(`explain tracker get_issue '{"key": "HR-1"}' --subject ana`))
    .action(lazily(async () => (await import("./explain.ts")).explain));

  program
    .command("access")
    .description("List who may call what, now or at a past time")
    .option("--at <time>", "a time ago (30d), a date or an RFC 3339 time")
    .option("--tool <tool>", "only this tool, as TOOL or CONNECTOR.TOOL")
    .option("--subject <name>", "only what this caller may call")
    .option(...GROUPS)
    .option("--inactive", "also list what is held, expired or disabled")
    .addOption(format("csv"))
    .addHelpText(
      "after",
      examples("access --subject ci-bot", "access --at 2027-03-01 --tool create_issue --format csv"),
    )
    .action(lazily(async () => (await import("./access.ts")).access));

  program
    .command("unused")
    .description("List the granted tools that nobody has called")
    .option("--since <time>", "a time ago, a date or an RFC 3339 time", "30d")
    .addHelpText("after", examples("unused --since 90d"))
    .action(lazily(async () => (await import("./access.ts")).unused));
}
