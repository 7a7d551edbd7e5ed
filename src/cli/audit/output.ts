// Streams an export to stdout.
import { jsonLine } from "../../core/json-line.ts";
import type { Cli } from "../context.ts";
import { escapeJson } from "../run-command.ts";

export function jsonLines(values: object[]): string {
  return escapeJson(values.map(jsonLine).join(""));
}

/** Waits until stdout has taken the text. Resolves to false if the reader, such as `head`, has closed the pipe. */
export function writeStdout(cli: Cli, text: string): Promise<boolean> {
  return new Promise((resolve) => cli.host.stdout.write(text, (error) => resolve(!error)));
}
