import { type Command, Option } from "commander";
import type { LazyAction } from "../context.ts";
import { commaList, examples } from "../flags.ts";

export function addKeyCommands(program: Command, lazily: LazyAction): void {
  const key = program.command("key").description("Make, list and revoke API keys");

  key
    .command("create")
    .description("Make a key, and show how to give it to an MCP client")
    .requiredOption("--subject <name>", "who it identifies")
    .option("--groups <groups>", "the groups that it is in", commaList)
    .option("--admin", "mark it as an administrator's; it needs Grants all the same")
    .option("--ttl <duration>", "how long it lasts", "90d")
    .addHelpText("after", examples("key create --subject ci-bot --groups payments --ttl 30d"))
    .action(lazily(async () => (await import("./keys.ts")).keyCreateCommand));

  key
    .command("list")
    .description("List the keys; their tokens are not stored")
    .option("--search <text>", "only with this in the id, subject, a group or the maker's name; or a token")
    .addOption(new Option("--state <state>", "only in this state").choices(["active", "expired", "revoked"]))
    .addOption(
      new Option("--order <order>", "which come first (default: oldest)").choices(["oldest", "newest"]),
    )
    .addHelpText("after", examples("key list", "key list --search payments --state active --order newest"))
    .action(lazily(async () => (await import("./keys.ts")).keyListCommand));

  key
    .command("revoke")
    .description("End a key at once, for good")
    .argument("<id>", "the key's id, or its token")
    .option("--reason <text>", "why, for the trail")
    .option("-y, --yes", "do not ask, even if it is the key that you are using")
    .addHelpText("after", examples('key revoke 5c1f0e9ab2d4 --reason "pasted in a ticket"'))
    .action(lazily(async () => (await import("./keys.ts")).keyRevokeCommand));
}
