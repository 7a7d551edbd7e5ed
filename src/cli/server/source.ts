// Parses the flags that name a controller's source: a git repository or a plain directory.
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { RepositoryOptions } from "../../control/reconcile/controller.ts";
import { Fault } from "../../core/fault.ts";
import type { ForgeKind } from "../../io/forge/address.ts";
import type { Forge } from "../../io/forge/forge.ts";
import { parseGitRemote } from "../../io/git/remote.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseDurationFlag } from "../flag-values.ts";

export interface RepositoryFlags {
  repo?: string;
  branch: string;
  path: string;
  fetchTimeout: string;
  allowedSigners?: string;
  propose?: boolean;
  forge?: ForgeKind;
}

function parsePathFlag(text: string): string {
  const parts = text.split("/").filter((part) => part !== "" && part !== ".");
  if (!parts.includes("..") && !/\p{Cc}/u.test(text)) return parts.join("/");
  throw invalidFlag("--path", text, "Give a folder inside the repository, such as prod.");
}

export function repositoryFromFlags(cli: Cli, flags: RepositoryFlags): RepositoryOptions | undefined {
  const { repo, branch, path, allowedSigners, propose = false } = flags;
  if (repo === undefined) return undefined;
  const fetchTimeout = parseDurationFlag("--fetch-timeout", flags.fetchTimeout);
  return {
    address: parseGitRemote(repo, cli.dir),
    branch,
    path: parsePathFlag(path),
    allowedSigners: allowedSigners && resolve(cli.host.cwd, allowedSigners),
    propose,
    fetchTimeout,
  };
}

/** Checks the forge's settings, and contacts nobody. */
export async function forgeFromFlags(
  cli: Cli,
  { forge, repo, branch }: RepositoryFlags,
): Promise<Forge | undefined> {
  if (forge === undefined) return undefined;
  if (repo === undefined) throw new Fault("invalid_input", "--forge needs a repository.", "Pass --repo URL.");
  const { createForge } = await import("../../io/forge/forge.ts");
  return createForge(forge, parseGitRemote(repo, cli.dir).name, branch, cli.settings);
}

export async function directoryFromFlag(cli: Cli, flag: string): Promise<{ dir: string }> {
  const dir = resolve(cli.dir, flag);
  if ((await stat(dir).catch(() => undefined))?.isDirectory()) return { dir };
  throw invalidFlag("--dir", flag, "Give a directory that exists.");
}
