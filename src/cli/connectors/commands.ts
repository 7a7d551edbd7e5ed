import type { Command } from "commander";
import type { LazyAction } from "../context.ts";
import { examples } from "../flags.ts";

export function addCatalogCommand(program: Command, lazily: LazyAction): void {
  program
    .command("catalog")
    .description(
      "List the templates, and the Connectors with what each needs next; or the tools last discovered for one",
    )
    .argument("[connector]", "with --json, its tools in the form that `review --catalog` reads")
    .addHelpText("after", examples("catalog", "catalog tracker --json > /tmp/tracker.json"))
    .action(lazily(async () => (await import("./catalog.ts")).catalogCommand));
}
