// Values of flags, read once a command runs, so that `--help` loads none of this.
import { Fault } from "../core/fault.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { instantOf } from "../core/manifest/time.ts";
import { parseDuration } from "../core/text/duration.ts";
import { quoted } from "../core/text/inert.ts";

/** Past this, Node's timers fire at once. */
const LONGEST_TIMER = 20 * 86_400_000;

export function invalidFlag(flag: string, value: string, hint: string): Fault {
  return new Fault("invalid_input", `${flag} cannot be ${quoted(value)}.`, hint);
}

export function durationOf(flag: string, text: string): number {
  const duration = parseDuration(text);
  if (duration && duration <= LONGEST_TIMER) return duration;
  throw invalidFlag(flag, text, "Give a time above zero and up to 20d, with its unit: 500ms, 30s, 5m or 2h.");
}

/** `7d` is that long ago; a date is its start, UTC. */
export function timeOf(flag: string, text: string): string {
  const ago = parseDuration(text);
  const time = ago === undefined ? instantOf(text) : Date.now() - ago;
  if (time !== undefined) return new Date(Math.max(time, 0)).toISOString();
  throw invalidFlag(flag, text, "Give a time ago (7d), a date (2027-03-31) or an RFC 3339 time.");
}

export function argumentsOf(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isJsonObject(value)) return value;
  } catch {
    // Reported below, without the parser's quotation of the text.
  }
  throw new Fault(
    "invalid_input",
    "The arguments are not a JSON object.",
    `Quote them whole: '{"key": "PAY-1"}'.`,
  );
}
