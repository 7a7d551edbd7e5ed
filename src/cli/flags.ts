// Helpers for defining commands. They load at start-up; parsers that need more code are in flag-values.ts.
import { type Command, InvalidArgumentError, Option } from "commander";

/** `--groups a,b --groups c` is the same as `--groups a,b,c`. */
export function commaList(value: string, earlier: string[] = []): string[] {
  const items = value.split(",").map((item) => item.trim());
  return [...new Set([...earlier, ...items.filter((item) => item !== "")])];
}

export function wholeNumber(value: string): number {
  if (/^[1-9][0-9]{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

export function portNumber(value: string): number {
  if (/^[0-9]{1,5}$/.test(value) && Number(value) < 65_536) return Number(value);
  throw new InvalidArgumentError("Give a port, or 0 for any that is free.");
}

export function withPagingFlags(command: Command): Command {
  return command
    .option("--limit <count>", "at most this many", wholeNumber, 50)
    .option("--cursor <cursor>", "go on where an earlier list stopped");
}

/** A `--format` flag that offers "text", which is the default, and `others`. */
export function formatOption(...others: string[]): Option {
  return new Option("--format <format>", "how to report").choices(["text", ...others]).default("text");
}

/** The "Examples:" section of a command's help. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  toolgrant ${command}`).join("\n")}`;
}

export const DEFAULT_BRANCH = "main";
export const DEFAULT_PATH = ".";
export const DEFAULT_LISTEN = "127.0.0.1:8080";

/** The flags that make sense only with a git repository, by the names that commander gives their values. */
export const REPOSITORY_FLAGS = [
  "repo",
  "branch",
  "path",
  "allowedSigners",
  "fetchTimeout",
  "propose",
  "forge",
];

export function withRepositoryFlags(command: Command): Command {
  return command
    .option("--repo <url-or-path>", "the git repository to follow")
    .option("--branch <branch>", "its branch", DEFAULT_BRANCH)
    .option("--path <path>", "the config directory inside it", DEFAULT_PATH)
    .option("--fetch-timeout <duration>", "how long git may take", "60s")
    .option("--allowed-signers <file>", "apply only commits signed by these SSH or GPG keys")
    .addOption(
      new Option("--forge <forge>", "where to open pull requests and post commit statuses").choices([
        "github",
        "gitlab",
        "gitea",
      ]),
    );
}
