import type { JsonObject } from "../json.ts";
import { quoted } from "../text/inert.ts";
import { placeOf } from "./schema/expand.ts";
import { eachSubschema } from "./schema/keywords.ts";

/** A token of RFC 9110. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: readonly unknown[] = ["string", "integer", "boolean"];

function faultOf(schema: JsonObject, path: string[], taken: Set<string>): string | undefined {
  const name = schema["x-mcp-header"];
  const isArgument = path.length > 0 && path.every((step, index) => index % 2 === 1 || step === "properties");
  if (!isArgument) return `only an argument that is reached through "properties" alone may have one`;
  if (typeof name !== "string" || !HEADER_NAME.test(name)) return "it must be the name of an HTTP header";
  if (!HEADER_TYPES.includes(schema.type)) return "the argument's type must be string, integer or boolean";
  if (taken.has(name.toLowerCase())) return `another argument also uses ${quoted(name)}`;
  taken.add(name.toLowerCase());
  return undefined;
}

/** MCP 2026-07-28 has clients drop a tool that breaks a rule of `x-mcp-header`. */
export function headerProblem(inputSchema: JsonObject): string | undefined {
  const taken = new Set<string>();
  let problem: string | undefined;
  eachSubschema(inputSchema, (schema, path) => {
    const fault = schema["x-mcp-header"] === undefined ? undefined : faultOf(schema, path, taken);
    if (fault !== undefined)
      problem ??= `Its inputSchema has an invalid x-mcp-header ${placeOf(path)}: ${fault}.`;
  });
  return problem;
}
