import { type Command, InvalidArgumentError } from "commander";
import type { LazyAction } from "../context.ts";
import { examples } from "../flags.ts";

function port(value: string): number {
  if (/^[0-9]{1,5}$/.test(value) && Number(value) < 65_536) return Number(value);
  throw new InvalidArgumentError("Give a port, or 0 for any that is free.");
}

export function addCredentialCommands(program: Command, lazily: LazyAction): void {
  program
    .command("login")
    .description("Sign in to a Connector's OAuth server, for all of its callers")
    .argument("<connector>", "the Connector's name")
    .option(
      "--port <port>",
      "of http://127.0.0.1:PORT/callback, where the browser returns (default: 7431)",
      port,
    )
    .option("--applied", "use the applied Connector, as with TOOLGRANT_URL, and read no config directory")
    .option("-y, --yes", "send the client secret to a host that applied state does not pair it with")
    .addHelpText("after", examples("login grafana", "login figma --applied --port 8400"))
    .action(lazily(async () => (await import("./login.ts")).loginCommand));

  const keyring = program.command("keyring").description("The keys that encrypt stored credentials");
  keyring
    .command("list")
    .description("Say which keys of the key file are still needed")
    .addHelpText("after", examples("keyring list"))
    .action(lazily(async () => (await import("./keyring.ts")).keyringListCommand));
  keyring
    .command("rotate")
    .description("Encrypt everything again under the first key; every process must have it already")
    .addHelpText("after", examples("keyring rotate"))
    .action(lazily(async () => (await import("./keyring.ts")).keyringRotateCommand));
}
