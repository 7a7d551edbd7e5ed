// Parsers for the values of flags. Handlers call them, not commander, so that `--help` does not load this file.

import { Fault } from "../core/fault.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { parseJson } from "../core/json-text.ts";
import { parseInstant } from "../core/manifest/values.ts";
import { parseDuration } from "../core/text/duration.ts";
import { quoted } from "../core/text/escape.ts";

/** Safely below about 24.8 days, past which Node's timers overflow and fire at once. */
const MAX_DURATION = 20 * 86_400_000;

export function invalidFlag(flag: string, value: string, hint: string): Fault {
  return new Fault("invalid_input", `${flag} cannot be ${quoted(value)}.`, hint);
}

/** Returns milliseconds. */
export function parseDurationFlag(flag: string, text: string): number {
  const duration = parseDuration(text);
  if (duration && duration <= MAX_DURATION) return duration;
  throw invalidFlag(flag, text, "Give a time above zero and up to 20d, with its unit: 500ms, 30s, 5m or 2h.");
}

/** Returns an ISO time. A duration such as `7d` means that long ago, and a date means its start in UTC. */
export function parseTimeFlag(flag: string, text: string): string {
  const ago = parseDuration(text);
  const time = ago === undefined ? parseInstant(text) : Date.now() - ago;
  if (time !== undefined) return new Date(Math.max(time, 0)).toISOString();
  throw invalidFlag(flag, text, "Give a time ago (7d), a date (2027-03-31) or an RFC 3339 time.");
}

export function parseToolArguments(text: string): JsonObject {
  try {
    const value: unknown = parseJson(text);
    if (isJsonObject(value)) return value;
  } catch {
    // Reported below. The parser's own message is left out, because it quotes the text.
  }
  throw new Fault(
    "invalid_input",
    "The arguments are not a JSON object.",
    `Quote them whole: '{"key": "PAY-1"}'.`,
  );
}
