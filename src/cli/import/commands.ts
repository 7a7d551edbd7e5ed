import type { Command } from "commander";
import type { LazyAction } from "../context.ts";
import { examples } from "../flags.ts";

export function addImportCommand(program: Command, lazily: LazyAction): void {
  program
    .command("import")
    .description("Write a disabled Connector for each remote server in a client's MCP settings")
    .argument("<file>", "the settings of Claude Code, Cursor, VS Code, Gemini CLI or Codex")
    .addHelpText("after", examples("import .mcp.json", "-C access import ~/.codex/config.toml"))
    .action(lazily(async () => (await import("./import.ts")).importCommand));
}
