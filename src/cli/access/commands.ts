import type { Command } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples, formatOption } from "../flags.ts";

const GROUPS_FLAG = [
  "--groups <groups>",
  "the caller's groups (default: those of the subject's keys)",
  commaList,
] as const;

/** Flags that describe the caller as a run. */
function withRunFlags(command: Command): Command {
  return command
    .option("--project <name>", "the caller is a run of this Project")
    .option("--repository <repository>", "the run's repository: a key of the Project's, or OWNER/NAME")
    .option("--role <role>", "the run's role")
    .option("--stage <stage>", "the run's stage");
}

export function addAccessCommands(program: Command, lazily: LazyAction): void {
  const explain = program
    .command("explain")
    .description("Say why a call would be allowed or refused now, without making it")
    .argument("<connector>", "the Connector's name")
    .argument("<tool>", "the server's name for the tool")
    .argument("[arguments]", "a JSON object; without it, the question is whether the tool is listed")
    .option("--args <json>", "the same, as a flag")
    .option("--subject <name>", "the caller")
    .option(...GROUPS_FLAG);
  withRunFlags(explain)
    .addHelpText(
      "after",
      examples(
        `explain tracker get_issue '{"key": "HR-1"}' --subject ana`,
        "explain code get_file --project checkout --repository acme/api --role implementer",
      ),
    )
    .action(lazily(async () => (await import("./explain.ts")).explainCommand));

  const access = program
    .command("access")
    .description("List who may call what, now, at a past time or over a period")
    .option("--at <time>", "a time ago (30d), a date or an RFC 3339 time")
    .option("--since <time>", "all access from then on, with when each began and ended")
    .option("--until <time>", "the end of that period (default: now)")
    .option("--tool <tool>", "only this tool, as TOOL or CONNECTOR.TOOL")
    .option("--subject <name>", "only what this caller may call")
    .option(...GROUPS_FLAG);
  withRunFlags(access)
    .option("--inactive", "also list what is held, expired or disabled")
    .addOption(formatOption("csv"))
    .addHelpText(
      "after",
      examples(
        "access --subject ci-bot",
        "access --project checkout --role implementer",
        "access --at 2027-03-01 --tool create_issue",
        "access --since 2027-03-01 --until 2027-04-01 --tool create_issue --format csv",
      ),
    )
    .action(lazily(async () => (await import("./access.ts")).accessCommand));

  program
    .command("unused")
    .description("List the granted tools that nobody has called")
    .option("--since <time>", "a time ago, a date or an RFC 3339 time", "30d")
    .addHelpText("after", examples("unused --since 90d"))
    .action(lazily(async () => (await import("./access.ts")).unusedCommand));
}
