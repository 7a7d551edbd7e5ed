import { relative } from "node:path";
import { isName } from "../../core/manifest/name.ts";
import { quoted } from "../../core/text/inert.ts";
import type { Cli } from "../context.ts";

export function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command line that can be pasted where this one was typed. */
export function commandLine(cli: Cli, rest: string): string {
  const nearby = relative(cli.host.cwd, cli.dir);
  const dir = nearby.startsWith("..") ? cli.dir : nearby;
  return `toolgrant ${dir === "" ? "" : `-C ${shellWord(dir)} `}${rest}`;
}

export function noteNext(cli: Cli, rest: string): void {
  cli.note(`Next: ${commandLine(cli, rest)}`);
}

/** A name becomes a file name, so it is checked before anything else uses it. */
export function nameProblems(name: string): string[] {
  if (isName(name)) return [];
  return [`${quoted(name)} is not a name: use up to 63 of a-z, 0-9 and -, with no - at either end.`];
}
