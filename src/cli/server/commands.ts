import { type Command, Option } from "commander";
import type { StartController } from "../../control/reconcile/controller.ts";
import type { Cli, LazyAction } from "../context.ts";
import { DEFAULT_LISTEN, examples, REPOSITORY_FLAGS, withRepositoryFlags } from "../flags.ts";
import type { ServeOptions, ServerRole } from "./serve.ts";

function withSourceFlags(command: Command): Command {
  return withRepositoryFlags(command)
    .addOption(new Option("--dir <dir>", "watch a plain directory instead").conflicts(REPOSITORY_FLAGS))
    .option("--interval <duration>", "how often to poll", "30s")
    .option("--propose", "push a branch with a refreshed Review when a tool changes upstream")
    .option("--take-over", "replace the source that owns the database");
}

export function addServerCommands(
  program: Command,
  lazily: LazyAction,
  loadController: () => Promise<StartController>,
): void {
  const server = (role: ServerRole, description: string): Command =>
    program
      .command(role)
      .description(description)
      .option("--listen <host:port>", "where to serve HTTP", DEFAULT_LISTEN)
      .action(
        lazily(async () => {
          const { serve } = await import("./serve.ts");
          return (cli: Cli, options: ServeOptions) => serve(cli, role, options, loadController);
        }),
      );

  withSourceFlags(
    server("serve", "Run the broker and the controller; with no source, it serves what apply wrote"),
  ).addHelpText(
    "after",
    examples("serve --dir .", "serve --repo git@git.example:acme/access.git --listen 0.0.0.0:8080"),
  );
  withSourceFlags(
    server("controller", "Reconcile a repository or a directory into the database"),
  ).addHelpText(
    "after",
    examples(
      "controller --repo https://git.example/acme/access.git --path prod --propose",
      "controller --repo git@github.com:acme/access.git --propose --forge github",
    ),
  );
  server("broker", "Serve /mcp, enforcing what is in the database").addHelpText(
    "after",
    examples("broker --listen 0.0.0.0:8080"),
  );
}
