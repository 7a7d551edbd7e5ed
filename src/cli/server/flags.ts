// The flags and defaults of the server commands that other commands use too.
import type { Command } from "commander";

export const DEFAULT_BRANCH = "main";
export const DEFAULT_PATH = ".";
export const DEFAULT_LISTEN = "127.0.0.1:8080";

/** The flags that make sense only with a git repository, by the names that commander gives their values. */
export const REPOSITORY_FLAGS = ["repo", "branch", "path", "allowedSigners", "fetchTimeout", "propose"];

export function withRepositoryFlags(command: Command): Command {
  return command
    .option("--repo <url-or-path>", "the git repository to follow")
    .option("--branch <branch>", "its branch", DEFAULT_BRANCH)
    .option("--path <path>", "the config directory inside it", DEFAULT_PATH)
    .option("--fetch-timeout <duration>", "how long git may take", "60s")
    .option("--allowed-signers <file>", "apply only commits signed by these SSH or GPG keys");
}
