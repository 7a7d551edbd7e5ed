import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { readBlock, unreservedMeta } from "./blocks.ts";

type ShapedResult = { result: JsonObject } | { problem: string };

const MALFORMED: ShapedResult = { problem: "it is not a valid MCP tool result" };

function notAccepted(kind: string): ShapedResult {
  return { problem: `it holds ${kind} content, which the tool's Review does not list in accept` };
}

/** Recurses no further than `levels`. */
export function isDeeperThan(value: Json, levels: number): boolean {
  if (!Array.isArray(value) && !isJsonObject(value)) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

/** Rebuilds a result from the fields that a client may see, so that no protocol-level key gets through. */
export function shapeResult(
  raw: JsonObject,
  reviewed: ReviewedTool,
  secret: string | undefined,
): ShapedResult {
  const blocks = raw.content ?? [];
  const isError = raw.isError ?? false;
  // Without `content`, these fields mark a task or a request for input: the tool has not finished.
  const unfinished = !raw.content && Boolean(raw.task ?? raw.inputRequests ?? raw.requestState);
  if (!Array.isArray(blocks) || typeof isError !== "boolean" || unfinished) return MALFORMED;
  if ((raw.resultType ?? "complete") !== "complete") return MALFORMED;

  const content: Json[] = [];
  for (const item of blocks) {
    const read = readBlock(item, secret);
    if (read === undefined) return MALFORMED;
    if (!reviewed.accept.includes(read.kind)) return notAccepted(read.kind);
    content.push(read.block);
  }
  const result: JsonObject = { content };

  // A `structuredContent` of `null` counts as a value only if an output schema may have asked for it. Otherwise
  // it means that the field is absent.
  const nullIsValue = isJsonObject(reviewed.definition.outputSchema) && !isError;
  const { structuredContent } = raw;
  if (structuredContent !== undefined && (structuredContent !== null || nullIsValue)) {
    if (!reviewed.accept.includes("text")) return notAccepted("text");
    result.structuredContent = structuredContent;
  }
  if (typeof raw.isError === "boolean") result.isError = raw.isError;
  const meta = unreservedMeta(raw._meta);
  if (meta !== undefined) result._meta = meta;
  return { result };
}
