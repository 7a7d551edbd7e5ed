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
