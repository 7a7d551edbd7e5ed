// Reads and writes JSON without changing any number. Use it for whatever may hold a tool's arguments or result,
// or an argument rule. Node 20 has neither `JSON.rawJSON` nor a reviver that sees the source, so each such
// number goes through the built-in functions as a placeholder: a string with a prefix that nobody can guess.

import { ExactNumber, numberFromText } from "./exact-number.ts";
import { replaceScalars } from "./json.ts";

/** Matches, among others, every text that has a number with an exponent or with over 15 digits. */
const MAY_NEED_EXACT = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

function randomPrefix(): string {
  return `${crypto.getRandomValues(new Uint32Array(4)).join("-")}:`;
}

/** Like `JSON.parse`, but a number that JavaScript would change becomes an `ExactNumber`. */
// biome-ignore lint/suspicious/noExplicitAny: like JSON.parse, it leaves the type to the caller.
export function parseJson(text: string): any {
  const plain = JSON.parse(text);
  if (!MAY_NEED_EXACT.test(text)) return plain;

  const prefix = randomPrefix();
  let inString = false;
  const masked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    if (inString || token === '"') return token;
    const number = numberFromText(token);
    return number instanceof ExactNumber ? `"${prefix}${number.text}"` : token;
  });
  if (masked === text) return plain;
  return replaceScalars(JSON.parse(masked), (value) =>
    typeof value === "string" && value.startsWith(prefix)
      ? new ExactNumber(value.slice(prefix.length))
      : value,
  );
}

/** Runs a JSON serialiser that honours `toJSON`, and writes each `ExactNumber` into its output as a number. */
export function serialiseExactly(serialise: () => string): string {
  let prefix: string | undefined;
  ExactNumber.placeholder = (text) => {
    prefix ??= randomPrefix();
    return prefix + text;
  };
  try {
    const json = serialise();
    return prefix === undefined ? json : json.replace(new RegExp(`"${prefix}([^"]+)"`, "g"), "$1");
  } finally {
    ExactNumber.placeholder = undefined;
  }
}

export function stringifyJson(value: unknown, indent?: number): string {
  return serialiseExactly(() => JSON.stringify(value, null, indent));
}
