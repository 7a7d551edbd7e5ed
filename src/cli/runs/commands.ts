import { type Command, Option } from "commander";
import type { Lazily } from "../context.ts";
import { examples, list, paged } from "../flags.ts";

const TASK = ["--task <id>", "your own name for the work, kept in each receipt"] as const;

function startingRun(command: Command): Command {
  return command
    .option("--project <name>", "its Project")
    .option("--repository <name>", "a key of the Project's repositories, OWNER/NAME or a URL")
    .requiredOption("--role <name>", "a role of the Project")
    .requiredOption("--stage <name>", "such as implement")
    .option(...TASK)
    .option("--ttl <duration>", "how long it lasts, up to 7d", "8h")
    .option("--campaign <id>", "give it the access that this campaign froze");
}

function addExecCommand(program: Command, lazily: Lazily): void {
  startingRun(program.command("exec"))
    .description("Wrap an agent in a run: it gets TOOLGRANT_MCP_URL, and no token")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the agent and its arguments")
    .option("--audience <audience>", "of the token that GitHub Actions is asked for", "toolgrant")
    .option("--base <ref>", "the commit that the work starts from (default: HEAD now)")
    .option("--keep-env <names>", "token variables that the agent may have all the same", list)
    .addHelpText(
      "after",
      examples("exec --project checkout --role implementer --stage implement --task PAY-12 -- ./agent.sh"),
    )
    .action(lazily(async () => (await import("../agent/exec/exec.ts")).exec));
}

function addRunCommands(run: Command, lazily: Lazily): void {
  startingRun(run.command("start"))
    .description("Start a run, and print its token; with a run's token in TOOLGRANT_TOKEN, a child of it")
    .addHelpText(
      "after",
      examples(
        "run start --project checkout --repository api --role implementer --stage implement --task PAY-7",
      ),
    )
    .action(lazily(async () => (await import("./runs.ts")).start));

  run
    .command("finish")
    .description("End a run and its children, or a campaign; refused while a call is pending or unresolved")
    .argument("<id>", "its id, or its token")
    .addHelpText("after", examples("run finish 9f2c41d07b3e8a65"))
    .action(lazily(async () => (await import("./runs.ts")).finish));

  const states = ["active", "blocked", "finished", "expired", "revoked"];
  paged(run.command("list"))
    .description("List runs and campaigns, newest first")
    .addOption(new Option("--state <state>", "only in this state").choices(states))
    .option("--project <name>", "only of this Project")
    .option("--campaign <id>", "only of this campaign")
    .option("--dispatcher <name>", "only those that this caller started")
    .option("--task <id>", "only for this task")
    .addHelpText("after", examples("run list --state blocked"))
    .action(lazily(async () => (await import("./runs.ts")).list));
}

function addApprovalCommands(approvals: Command, lazily: Lazily): void {
  const states = ["pending", "approved", "rejected", "spent", "expired", "all"];
  paged(approvals.command("list", { isDefault: true }))
    .description("List the calls that wait for a person, with their arguments")
    .addOption(new Option("--state <state>", "which to list").choices(states).default("pending"))
    .addHelpText("after", examples("approvals list"))
    .action(lazily(async () => (await import("../approvals/approvals.ts")).list));

  const descriptions = {
    approve: "Allow the call once, as the person whose token is in TOOLGRANT_TOKEN",
    reject: "Refuse the call, or take back an approval that is not spent",
  };
  for (const verb of ["approve", "reject"] as const) {
    approvals
      .command(verb)
      .description(descriptions[verb])
      .argument("<id>", "the approval's id")
      .option("--reason <text>", "why, for the trail")
      .addHelpText("after", examples(`approvals ${verb} 3b8e0c5a91d2f467 --reason "CHG-118"`))
      .action(lazily(async () => (await import("../approvals/approvals.ts"))[verb]));
  }
}

export function addRunsAndApprovals(program: Command, lazily: Lazily): void {
  addRunCommands(program.command("run").description("Start, finish and list agents' runs"), lazily);
  addExecCommand(program, lazily);

  program
    .command("campaign")
    .description("Freeze a Project's access once for many runs")
    .command("start")
    .description("Start a campaign, and print a token that can only start and finish its runs")
    .requiredOption("--project <name>", "its Project")
    .option("--roles <roles>", "the roles that its runs may have (default: all that you may start)", list)
    .option(...TASK)
    .option("--ttl <duration>", "how long it can start runs, up to 30d", "7d")
    .addHelpText("after", examples("campaign start --project checkout --task upgrade-node"))
    .action(lazily(async () => (await import("./runs.ts")).startCampaign));

  addApprovalCommands(program.command("approvals").description("List, approve and reject calls"), lazily);
}
