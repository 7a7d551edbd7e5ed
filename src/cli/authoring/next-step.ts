// Suggests the next command to run, in a form that the user can paste.
import { relative } from "node:path";
import type { Cli } from "../context.ts";

export function shellWord(word: string): string {
  return /^[\w.,/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Builds a `toolgrant` command line that works from the user's working directory, by adding `-C` if needed.
 */
export function commandLine(cli: Cli, args: string): string {
  const relativeDir = relative(cli.host.cwd, cli.dir);
  const dir = relativeDir.startsWith("..") ? cli.dir : relativeDir;
  return `toolgrant ${dir === "" ? "" : `-C ${shellWord(dir)} `}${args}`;
}

export function noteNext(cli: Cli, args: string): void {
  cli.note(`Next: ${commandLine(cli, args)}`);
}
