// A 2026 call repeats its name, and the arguments marked `x-mcp-header`, in headers that gateways route by.
import { isJsonObject, type Json, type JsonObject, own } from "../../core/json.ts";
import type { OutboundCall } from "./exchange.ts";

interface Mirrored {
  header: string;
  path: string[];
}

const scanned = new WeakMap<JsonObject, Mirrored[]>();

/** Only a chain of `properties` may lead to a mark. A tool with one elsewhere cannot be reviewed. */
function scan(inputSchema: Json | undefined): Mirrored[] {
  const found: Mirrored[] = [];
  const pending = [{ schema: inputSchema, path: [] as string[] }];
  for (const { schema, path } of pending) {
    if (!isJsonObject(schema)) continue;
    const name = schema["x-mcp-header"];
    if (typeof name === "string") found.push({ header: `mcp-param-${name}`, path });
    if (!isJsonObject(schema.properties)) continue;
    for (const [key, child] of Object.entries(schema.properties))
      pending.push({ schema: child, path: [...path, key] });
  }
  return found;
}

/** Text that a header would change or refuse, or that looks encoded already, goes as base64. */
function headerValue(text: string): string {
  const looksEncoded = text.startsWith("=?base64?") && text.endsWith("?=");
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !looksEncoded;
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/** Names and values in turn. */
export function mirroredHeaders({ name, definition, arguments: args }: OutboundCall): string[] {
  const marks = scanned.get(definition) ?? scan(definition.inputSchema);
  scanned.set(definition, marks);
  const headers = ["mcp-name", headerValue(name)];
  for (const { header, path } of marks) {
    let value: Json | undefined = args;
    for (const key of path) value = isJsonObject(value) ? own(value, key) : undefined;
    if (value !== undefined && typeof value !== "object") headers.push(header, headerValue(String(value)));
  }
  return headers;
}
