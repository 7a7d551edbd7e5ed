import { Command, CommanderError } from "commander";
import type { StartController } from "../control/reconcile/controller.ts";
import { PACKAGE } from "../io/files/packaged.ts";
import { addQuestionCommands } from "./access/commands.ts";
import { addAskCommand } from "./agent/ask/commands.ts";
import { addAuditCommands } from "./audit/commands.ts";
import { addAuthoringCommands } from "./authoring/commands.ts";
import { addCallerCommands } from "./broker/commands.ts";
import type { Lazily } from "./context.ts";
import { addCredentialCommands } from "./credentials/commands.ts";
import { addDatabaseCommands } from "./database/commands.ts";
import { addHoldCommands } from "./holds/commands.ts";
import type { Host } from "./host.ts";
import { addProviderCommands } from "./providers/commands.ts";
import { addReconcileCommands } from "./reconcile/commands.ts";
import { addControllerCommands } from "./reconcile/controller-commands.ts";
import { addServerCommands } from "./server/commands.ts";

const HELP_HINT = "Add --help to see how it is used.";

const GUIDE = `
From nothing to a governed call:
  $ toolgrant init
  $ toolgrant connect tracker --url https://mcp.tracker.example/mcp --enable
  $ toolgrant review tracker --read get_issue
  $ toolgrant grant reads --review tracker --tools get_issue --groups payments
  $ toolgrant apply
  $ toolgrant key create --subject ana --groups payments
  $ toolgrant serve --dir .

Exit status: 0 success, 1 an error, 2 there are differences.`;

interface Wiring {
  host: Host;
  loadController(): Promise<StartController>;
}

export function createProgram(lazily: Lazily, wiring: Wiring): Command {
  const { version, description } = PACKAGE;
  const program = new Command("toolgrant")
    .description(description)
    .version(version)
    .option("-C, --directory <dir>", "the config directory", ".")
    .option("--json", "print the result as JSON")
    // With their arguments, the names would leave a terminal no room to wrap what they do.
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .showHelpAfterError(HELP_HINT)
    .addHelpText("after", GUIDE)
    .configureOutput({
      writeOut: (text) => wiring.host.stdout.write(text),
      writeErr: (text) => wiring.host.stderr.write(text),
    })
    .exitOverride();

  addAuthoringCommands(program.commandsGroup("Write manifests:"), lazily);
  addProviderCommands(program, lazily);
  addReconcileCommands(program.commandsGroup("Plan and apply:"), lazily);
  addServerCommands(program.commandsGroup("Run:"), lazily, wiring.loadController);
  addDatabaseCommands(program, lazily);
  addControllerCommands(program.commandsGroup("Steer the controller:"), lazily);
  addCredentialCommands(program.commandsGroup("Credentials:"), lazily);
  addHoldCommands(program.commandsGroup("Stop access now:"), lazily);
  addCallerCommands(program.commandsGroup("Callers and calls:"), lazily);
  addAskCommand(program, lazily);
  addAuditCommands(program, lazily);
  addQuestionCommands(program.commandsGroup("Ask about access:"), lazily);
  return program;
}

/** Runs one command line, and gives its exit status. */
export async function runProgram(args: string[], wiring: Wiring): Promise<number> {
  const { host } = wiring;
  let status = 0;
  const lazily: Lazily = (load) =>
    async function (this: Command, ...input: unknown[]): Promise<void> {
      const { runCommand } = await import("./run.ts");
      status = await runCommand(host, this.optsWithGlobals(), async (cli) =>
        (await load())(cli, ...(input as never[])),
      );
    };

  try {
    await createProgram(lazily, wiring).parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0 && args.includes("--json")) {
      const message =
        error.code === "commander.help" ? "A command is missing." : error.message.replace(/^error: /, "");
      (await import("./run.ts")).printJson(host, { error: { code: "usage", message, hint: HELP_HINT } });
    }
    return error.exitCode;
  }
}
