// Reads valid JSON token by token, for what parsing it would lose: repeated keys, their order, and how each number
// is spelled.

import { measureJson } from "../../core/catalog/json-values.ts";
import { messageOf } from "../../core/fault.ts";
import type { Json } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import { quoted } from "../../core/text/escape.ts";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

const tokensOf = (json: string): string[] => json.match(TOKEN) ?? [];

/** Whether the text is a JSON object or array. */
export function isJsonContainer(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

/** The first key that one object has twice. */
function repeatedKey(json: string): string | undefined {
  const tokens = tokensOf(json);
  const objects: Set<string>[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token === "{") objects.push(new Set());
    else if (token === "}") objects.pop();
    else if (tokens[index + 1] === ":") {
      const key: string = JSON.parse(token);
      if (objects.at(-1)?.has(key)) return key;
      objects.at(-1)?.add(key);
    }
  }
  return undefined;
}

/** Well over what the broker takes, and well under what would overflow the stack here. */
const MAX_DEPTH = 256;

/** Parses what a person has typed, losing none of it. An error's message completes a sentence about the text. */
export function parseTypedJson(text: string): Json {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new Error(`is not valid JSON: ${messageOf(error)}.`);
  }
  const repeated = repeatedKey(text);
  if (repeated !== undefined)
    throw new Error(`has the key ${quoted(repeated)} twice, and only one could be sent.`);
  if (measureJson(value).depth > MAX_DEPTH) throw new Error("is nested too deeply.");
  return value;
}

/** Deeper levels are not indented further, or a small result could take a huge amount of text. */
const MAX_INDENT = 16;

/** Puts each member on a line of its own, and writes escaped letters, such as `\u00e9`, as the letters. */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  const pieces = tokensOf(json).map((token) => {
    if (token.startsWith('"')) return JSON.stringify(JSON.parse(token));
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + newLine();
    if (token === "}" || token === "]") return newLine() + token;
    return token === ":" ? ": " : token.replace(/\s/g, "");
  });
  return pieces.join("");
}
