import { idleProgram, leafCommands } from "../../scripts/reference-tables.ts";

/** The words of a shell command, up to its first pipe, redirection or comment. Enough for the manual's. */
export function wordsOf(line) {
  const words = line.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
  const end = words.findIndex((word) => /^(\||&&|[<>#]|2>)/.test(word));
  return words
    .slice(0, end < 0 ? undefined : end)
    .map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
}

/** What the real command line says against these arguments, without running them. */
export async function usageError(args) {
  const program = idleProgram();
  const silent = { writeErr() {}, writeOut() {} };
  for (const command of [program, ...program.commands, ...leafCommands(program).map(([, leaf]) => leaf)])
    command.configureOutput(silent);
  return program.parseAsync(args, { from: "user" }).then(
    () => undefined,
    (error) => (error.exitCode === 0 ? undefined : `${args.join(" ")}: ${error.message}`),
  );
}
