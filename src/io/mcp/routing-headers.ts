// In MCP 2026, a call repeats the tool's name, and each argument whose schema has `x-mcp-header`, in HTTP
// headers, so that gateways can route it without reading the body.

import { memoize } from "../../core/collections.ts";
import { ExactNumber, type JsonNumber } from "../../core/exact-number.ts";
import { isJsonObject, type JsonObject, valueAt } from "../../core/json.ts";
import type { OutboundCall } from "./exchange.ts";

interface HeaderParam {
  /** In lower case. */
  header: string;
  path: string[];
}

/**
 * The arguments that a tool's input schema marks with `x-mcp-header`. Only nested `properties` are searched:
 * a tool with that keyword anywhere else cannot be reviewed, and so is never called.
 */
const findHeaderParams = memoize(({ inputSchema }: JsonObject): HeaderParam[] => {
  const found: HeaderParam[] = [];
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

/**
 * Uses base64 for text that HTTP would alter or reject in a header, and for text that already looks encoded.
 */
function encodeHeaderValue(text: string): string {
  const looksEncoded = text.startsWith("=?base64?") && text.endsWith("?=");
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !looksEncoded;
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/**
 * Each header that the tool declares, with the value of its argument. The value is undefined if the argument
 * is missing, null, an object or an array.
 */
export function paramHeaderValues(
  definition: JsonObject,
  args: JsonObject,
): [header: string, value: string | JsonNumber | boolean | undefined][] {
  return findHeaderParams(definition).map(({ header, path }) => {
    const value = valueAt(args, path);
    return [header, typeof value === "object" && !(value instanceof ExactNumber) ? undefined : value];
  });
}

/** The `Mcp-Name` and `Mcp-Param-*` headers of a call, as a flat list: name, value, name, value. */
export function routingHeaders({ name, definition, arguments: args }: OutboundCall): string[] {
  const headers = ["mcp-name", encodeHeaderValue(name)];
  for (const [header, value] of paramHeaderValues(definition, args))
    if (value !== undefined) headers.push(header, encodeHeaderValue(String(value)));
  return headers;
}
