import type { Command } from "commander";
import type { Lazily } from "../../context.ts";
import { examples, list } from "../../flags.ts";

export function addAskCommand(program: Command, lazily: Lazily): void {
  program
    .command("ask")
    .description("Ask the model at TOOLGRANT_MODEL_URL, which may use your tools; shows each call and result")
    .argument("<question...>", "what to ask")
    .option("--connector, --connectors <names>", "only these Connectors' tools (default: all of yours)", list)
    .option("--tools <names>", "only these tools", list)
    .option("--model <name>", "the model's name (default: TOOLGRANT_MODEL)")
    .option("--no-stream", "ask for each reply in one piece")
    .addHelpText(
      "after",
      examples('ask "Is PAY-1 still open?"', 'ask --connectors tracker --tools get_issue "Sum up PAY-1"'),
    )
    .action(lazily(async () => (await import("./ask.ts")).ask));
}
