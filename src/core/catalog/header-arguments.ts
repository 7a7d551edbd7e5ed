// Checks `x-mcp-header`, with which a schema asks clients to copy an argument into an HTTP header.
import type { JsonObject } from "../json.ts";
import { quoted } from "../text/escape.ts";
import { describeSchemaPath } from "./schema/expand.ts";
import { eachSubschema } from "./schema/keywords.ts";

/** The `token` syntax of RFC 9110. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: readonly unknown[] = ["string", "integer", "boolean"];

function headerMistake(schema: JsonObject, path: string[], usedNames: Set<string>): string | undefined {
  const name = schema["x-mcp-header"];
  const isArgument = path.length > 0 && path.every((step, index) => index % 2 === 1 || step === "properties");
  if (!isArgument) return `only an argument that is reached through "properties" alone may have one`;
  if (typeof name !== "string" || !HEADER_NAME.test(name)) return "it must be the name of an HTTP header";
  if (!HEADER_TYPES.includes(schema.type)) return "the argument's type must be string, integer or boolean";
  if (usedNames.has(name.toLowerCase())) return `another argument also uses ${quoted(name)}`;
  usedNames.add(name.toLowerCase());
  return undefined;
}

/**
 * Describes the first invalid `x-mcp-header`, if any. MCP 2026-07-28 tells clients to drop a tool that has
 * one.
 */
export function headerProblem(inputSchema: JsonObject): string | undefined {
  const usedNames = new Set<string>();
  let problem: string | undefined;
  eachSubschema(inputSchema, (schema, path) => {
    const rule = schema["x-mcp-header"] === undefined ? undefined : headerMistake(schema, path, usedNames);
    if (rule !== undefined)
      problem ??= `Its inputSchema has an invalid x-mcp-header ${describeSchemaPath(path)}: ${rule}.`;
  });
  return problem;
}
