import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples } from "../flags.ts";

const AUTH_TYPES = ["no_auth", "api_key", "custom_credential", "oauth2"];

export function addProviderCommands(program: Command, lazily: LazyAction): void {
  const providers = program
    .command("providers")
    .description("Browse and connect the providers behind one server");
  const command = (name: string): Command =>
    providers.command(name).option("--connector <name>", "needed only if several Connectors have providers");

  command("list")
    .description("List the providers that the server offers, and who may use each")
    .option("--search <text>", "part of an id, a name, a category or an auth type")
    .option("--category <name>", "only this category")
    .option("--listed", "only those that the applied Connector lists")
    .addHelpText("after", examples("providers list --search chat", "providers list --listed"))
    .action(lazily(async () => (await import("./browse.ts")).providersListCommand));

  command("show")
    .description("Show a provider's ways to connect, and its actions with their input fields")
    .argument("<provider>", "its id")
    .addHelpText("after", examples("providers show slack"))
    .action(lazily(async () => (await import("./browse.ts")).providersShowCommand));

  command("connect")
    .description("Hand a provider's credential to the server, and list the provider in the Connector")
    .argument("<provider>", "its id")
    .addOption(new Option("--auth <type>", "how to connect, if there are several ways").choices(AUTH_TYPES))
    .option("--values <file>", "a file with a JSON object of the fields, or with the one value; - is stdin")
    .option("--groups <groups>", "only for callers in one of these groups", commaList)
    .addOption(new Option("--open", "for whoever is granted the tool, as a new entry is").conflicts("groups"))
    .addHelpText(
      "after",
      examples(
        "providers connect hackernews",
        "providers connect github --groups developers --values - < token",
      ),
    )
    .action(lazily(async () => (await import("./connect.ts")).providersConnectCommand));

  command("disconnect")
    .description("Have the server forget a provider's account, and remove it from the Connector")
    .argument("<provider>", "its id")
    .addHelpText("after", examples("providers disconnect github"))
    .action(lazily(async () => (await import("./connect.ts")).providersDisconnectCommand));
}
