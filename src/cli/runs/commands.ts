import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples, withPagingFlags } from "../flags.ts";

const TASK_FLAG = ["--task <id>", "your own name for the work, kept in each receipt"] as const;

/** The flags that `run start` and `exec` share. */
export function withRunStartFlags(command: Command): Command {
  return command
    .option("--project <name>", "its Project")
    .option("--repository <name>", "a key of the Project's repositories, OWNER/NAME or a URL")
    .requiredOption("--role <name>", "a role of the Project")
    .requiredOption("--stage <name>", "such as implement")
    .option(...TASK_FLAG)
    .option("--ttl <duration>", "how long it lasts, up to 7d", "8h")
    .option("--campaign <id>", "give it the access that this campaign froze");
}

export function addRunCommands(program: Command, lazily: LazyAction): void {
  const run = program.command("run").description("Start, finish and list agents' runs");

  withRunStartFlags(run.command("start"))
    .description("Start a run, and print its token; with a run's token in TOOLGRANT_TOKEN, a child of it")
    .addHelpText(
      "after",
      examples(
        "run start --project checkout --repository api --role implementer --stage implement --task PAY-7",
      ),
    )
    .action(lazily(async () => (await import("./runs.ts")).runStartCommand));

  run
    .command("finish")
    .description("End a run and its children, or a campaign; refused while a call is pending or unresolved")
    .argument("<id>", "its id, or its token")
    .addHelpText("after", examples("run finish 9f2c41d07b3e8a65"))
    .action(lazily(async () => (await import("./runs.ts")).runFinishCommand));

  const states = ["active", "held", "blocked", "finished", "expired", "revoked"];
  withPagingFlags(run.command("list"))
    .description("List runs and campaigns, newest first")
    .addOption(new Option("--state <state>", "only in this state").choices(states))
    .option("--id <id>", "only the run with this id, or this token")
    .option("--project <name>", "only of this Project")
    .option("--campaign <id>", "only of this campaign")
    .option("--dispatcher <name>", "only those that this caller started")
    .option("--task <id>", "only for this task")
    .addHelpText("after", examples("run list --state blocked"))
    .action(lazily(async () => (await import("./runs.ts")).runListCommand));
}

export function addCampaignCommands(program: Command, lazily: LazyAction): void {
  program
    .command("campaign")
    .description("Freeze a Project's access once for many runs")
    .command("start")
    .description("Start a campaign, and print a token that can only start and finish its runs")
    .requiredOption("--project <name>", "its Project")
    .option(
      "--roles <roles>",
      "the roles that its runs may have (default: all that you may start)",
      commaList,
    )
    .option(...TASK_FLAG)
    .option("--ttl <duration>", "how long it can start runs, up to 30d", "7d")
    .addHelpText("after", examples("campaign start --project checkout --task upgrade-node"))
    .action(lazily(async () => (await import("./runs.ts")).campaignStartCommand));
}
