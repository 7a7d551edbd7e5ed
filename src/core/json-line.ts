import { stringifyJson } from "./json-text.ts";

/** JSON.stringify escapes only those surrogates that are lone. An escaped backslash is matched so that it is passed over. */
const LONE_SURROGATE = /(\\\\)|\\ud[89a-f][0-9a-f]{2}/g;
/** Some readers, such as Python's `splitlines`, end a line at these. */
const LINE_SEPARATOR = /[\u0085\u2028\u2029]/g;

/**
 * A line of NDJSON that any reader takes. Strict parsers, jq among them, refuse a lone surrogate, so it becomes U+FFFD.
 * Otherwise a caller could have a SIEM refuse the record of its call.
 */
export function jsonLine(value: object): string {
  const json = stringifyJson(value)
    .replace(LONE_SURROGATE, (_escape, backslash) => backslash ?? "\\ufffd")
    .replace(LINE_SEPARATOR, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `${json}\n`;
}
