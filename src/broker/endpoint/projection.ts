import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { OFF_SCHEMA } from "../result/check.ts";
import { jsonTextBlock } from "../result/reply.ts";
import { OLDEST_VERSION, VERSION_2026 } from "./versions.ts";

function isBlockOf(type: string, block: Json): boolean {
  return isJsonObject(block) && block.type === type;
}

/** Many clients show a model only `content`. */
function needsTextCopy(content: Json[], structured: Json): boolean {
  if (isJsonObject(structured)) return content.length === 0;
  return !content.some((block) => isBlockOf("text", block));
}

/** A tool result as a client of this protocol version can take it. */
export function projectResult(result: JsonObject, version: string): JsonObject {
  const { structuredContent, ...rest } = result;
  let content = Array.isArray(result.content) ? result.content : [];
  const projected: JsonObject = rest;

  if (structuredContent !== undefined) {
    // SDK 1 holds even an error to the outputSchema, and would throw the whole result away.
    const textOnly = version !== VERSION_2026 && isJsonObject(result._meta) && OFF_SCHEMA in result._meta;
    if (textOnly || needsTextCopy(content, structuredContent))
      content = [...content, jsonTextBlock(structuredContent)];
    const bare = version === VERSION_2026 || isJsonObject(structuredContent);
    if (!textOnly) projected.structuredContent = bare ? structuredContent : { result: structuredContent };
  }
  // Links came with 2025-06-18.
  if (version === OLDEST_VERSION) {
    content = content.map((block) => (isBlockOf("resource_link", block) ? jsonTextBlock(block) : block));
  }
  projected.content = content;
  if (version === VERSION_2026) projected.resultType = "complete";
  return projected;
}
