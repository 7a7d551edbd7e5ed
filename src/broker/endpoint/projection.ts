import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { OFF_SCHEMA } from "../result/check.ts";
import { jsonTextBlock } from "../result/reply.ts";
import { DEFAULT_VERSION, VERSION_2026 } from "./versions.ts";

function isBlockOf(type: string, block: Json): boolean {
  return isJsonObject(block) && block.type === type;
}

/** Whether `structuredContent` must be repeated as text, since many clients show a model only `content`. */
function needsTextCopy(content: Json[], structured: Json): boolean {
  if (isJsonObject(structured)) return content.length === 0;
  return !content.some((block) => isBlockOf("text", block));
}

/** Audio was added in 2025-03-26. An older client can take the same bytes as an embedded resource. */
function audioAsResource(block: Json): Json {
  if (!isJsonObject(block) || block.type !== "audio") return block;
  const { data: blob = "", mimeType = "" } = block;
  return { type: "resource", resource: { uri: "toolgrant:audio", mimeType, blob } };
}

/** Adapts a tool result to what a client of this protocol version accepts. */
export function projectResult(result: JsonObject, version: string): JsonObject {
  const { structuredContent, ...rest } = result;
  let content = Array.isArray(result.content) ? result.content : [];
  const projected: JsonObject = rest;

  if (structuredContent !== undefined) {
    // Version 1 of the MCP SDK checks even an error against the outputSchema, and would discard the whole
    // result.
    const textOnly = version !== VERSION_2026 && isJsonObject(result._meta) && OFF_SCHEMA in result._meta;
    if (textOnly || needsTextCopy(content, structuredContent))
      content = [...content, jsonTextBlock(structuredContent)];
    const bare = version === VERSION_2026 || isJsonObject(structuredContent);
    if (!textOnly) projected.structuredContent = bare ? structuredContent : { result: structuredContent };
  }
  // Resource links were added in 2025-06-18, so older clients get them as text.
  // Versions are dates, so they compare as text.
  if (version <= DEFAULT_VERSION) {
    content = content.map((block) => (isBlockOf("resource_link", block) ? jsonTextBlock(block) : block));
  }
  if (version < DEFAULT_VERSION) content = content.map(audioAsResource);
  projected.content = content;
  if (version === VERSION_2026) projected.resultType = "complete";
  return projected;
}
