// A 2026 call repeats its name, and the arguments marked `x-mcp-header`, in headers that gateways route by.
import { isJsonObject, type JsonObject, valueAt } from "../../core/json.ts";
import { memoize } from "../../core/memoize.ts";
import type { OutboundCall } from "./exchange.ts";

interface Mirrored {
  /** In lower case. */
  header: string;
  path: string[];
}

/** Only a chain of `properties` may lead to a mark. A tool with one elsewhere cannot be reviewed. */
const marksOf = memoize(({ inputSchema }: JsonObject): Mirrored[] => {
  const found: Mirrored[] = [];
  const pending = [{ schema: inputSchema, path: [] as string[] }];
  for (const { schema, path } of pending) {
    if (!isJsonObject(schema)) continue;
    const name = schema["x-mcp-header"];
    if (typeof name === "string") found.push({ header: `mcp-param-${name.toLowerCase()}`, path });
    if (!isJsonObject(schema.properties)) continue;
    for (const [key, child] of Object.entries(schema.properties))
      pending.push({ schema: child, path: [...path, key] });
  }
  return found;
});

/** Text that a header would change or refuse, or that looks encoded already, goes as base64. */
function headerValue(text: string): string {
  const looksEncoded = text.startsWith("=?base64?") && text.endsWith("?=");
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !looksEncoded;
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/** Each header that the tool declares, with its value among these arguments, if a header can carry that. */
export function mirroredValues(
  definition: JsonObject,
  args: JsonObject,
): [header: string, value: string | number | boolean | undefined][] {
  return marksOf(definition).map(({ header, path }) => {
    const value = valueAt(args, path);
    return [header, typeof value === "object" ? undefined : value];
  });
}

/** Names and values in turn. */
export function mirroredHeaders({ name, definition, arguments: args }: OutboundCall): string[] {
  const headers = ["mcp-name", headerValue(name)];
  for (const [header, value] of mirroredValues(definition, args))
    if (value !== undefined) headers.push(header, headerValue(String(value)));
  return headers;
}
