import { isJsonObject, type Json } from "../../core/json.ts";
import { invisibleCharacters } from "../../core/text/inert.ts";

const PLAIN = /^[A-Za-z_]([\w./:-]*\w)?$/;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;

function flowString(value: string): string {
  if (PLAIN.test(value) && !KEYWORD.test(value)) return value;
  let text = JSON.stringify(value);
  for (const character of invisibleCharacters(text)) {
    text = text.replaceAll(character, `\\U${character.codePointAt(0)?.toString(16).padStart(8, "0")}`);
  }
  return text;
}

export function flowPair(key: string, value: Json): string {
  return `${flowString(key)}: ${flowYaml(value)}`;
}

/** YAML on one line, which means the same wherever it is put. */
export function flowYaml(value: Json): string {
  if (typeof value === "string") return flowString(value);
  if (Array.isArray(value)) return `[${value.map(flowYaml).join(", ")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => flowPair(key, inner));
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}
