import type { Command } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples } from "../flags.ts";
import { withRunStartFlags } from "../runs/commands.ts";

export function addExecCommand(program: Command, lazily: LazyAction): void {
  withRunStartFlags(program.command("exec"))
    .description("Wrap an agent in a run: it gets TOOLGRANT_MCP_URL, and no token")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the agent and its arguments")
    .option("--audience <audience>", "of the token that GitHub Actions is asked for", "toolgrant")
    .option("--base <ref>", "the commit that the work starts from (default: HEAD now)")
    .option("--keep-env <names>", "token variables that the agent may have all the same", commaList)
    .addHelpText(
      "after",
      examples("exec --project checkout --role implementer --stage implement --task PAY-12 -- ./agent.sh"),
    )
    .action(lazily(async () => (await import("./exec/exec.ts")).execCommand));
}

export function addAskCommand(program: Command, lazily: LazyAction): void {
  program
    .command("ask")
    .description("Ask the model at TOOLGRANT_MODEL_URL, which may use your tools; shows each call and result")
    .argument("<question...>", "what to ask")
    .option(
      "--connector, --connectors <names>",
      "only these Connectors' tools (default: all of yours)",
      commaList,
    )
    .option("--tools <names>", "only these tools", commaList)
    .option("--model <name>", "the model's name (default: TOOLGRANT_MODEL)")
    .option("--no-stream", "ask for each reply in one piece")
    .addHelpText(
      "after",
      examples('ask "Is PAY-1 still open?"', 'ask --connectors tracker --tools get_issue "Sum up PAY-1"'),
    )
    .action(lazily(async () => (await import("./ask.ts")).askCommand));
}
