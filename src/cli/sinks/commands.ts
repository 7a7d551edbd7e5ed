import type { Command } from "commander";
import type { LazyAction } from "../context.ts";
import { examples } from "../flags.ts";

export function addSinkCommands(program: Command, lazily: LazyAction): void {
  const sinks = program.command("sinks").description("List and test the systems that are sent records");

  sinks
    .command("list", { isDefault: true })
    .description("List the applied Sinks, with their lag and problems")
    .addHelpText("after", examples("sinks list"))
    .action(lazily(async () => (await import("./sinks.ts")).sinksListCommand));

  sinks
    .command("test")
    .description("Send an applied Sink one test record now")
    .argument("<name>", "the Sink's name")
    .addHelpText("after", examples("sinks test siem"))
    .action(lazily(async () => (await import("./sinks.ts")).sinksTestCommand));
}
