// Checks and cleans one content block of a tool result.
import { isSpecType, specTypeSchemas } from "@modelcontextprotocol/server";
import { isJsonObject, type Json, type JsonObject, roundNumbers } from "../../core/json.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { scrubText } from "./scrub.ts";

/** A block that MCP clients accept. `kind` is the word that the Review's `accept` must list for it. */
interface CheckedBlock {
  kind: ReviewedTool["accept"][number];
  block: JsonObject;
}

/**
 * Whether a `_meta` key is toolgrant's own or reserved by MCP. Clients act on such keys, or fail on a wrong
 * type.
 */
function isReserved(key: string): boolean {
  if (/^(?:progressToken|traceparent|tracestate|baggage)$/.test(key)) return true;
  const slash = key.indexOf("/");
  const labels = slash < 0 ? [] : key.slice(0, slash).trim().toLowerCase().split(".");
  return labels.some((label) => label === "toolgrant" || label === "modelcontextprotocol" || label === "mcp");
}

/** An upstream's `_meta` without the reserved keys, or undefined if no key is left. */
export function unreservedMeta(meta: Json | undefined): JsonObject | undefined {
  const entries = isJsonObject(meta) ? Object.entries(meta).filter(([key]) => !isReserved(key)) : [];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/**
 * Drops fields that would make clients reject an otherwise valid block: many servers write `null` for an absent
 * field, or a date with no time zone. Icons are dropped too, since they can carry images that the Review's
 * `accept` does not allow.
 */
function dropInvalidFields({ _meta, annotations, icons: _icons, ...fields }: JsonObject): JsonObject {
  const meta = unreservedMeta(_meta);
  return {
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)),
    ...(annotations && isSpecType.Annotations(annotations) ? { annotations } : undefined),
    ...(meta && { _meta: meta }),
  };
}

/** Scrubs the decoded bytes and not the base64 text, so that the data stays valid base64. */
function scrubBinary(container: JsonObject, key: string, secret: string | undefined): JsonObject {
  if (!secret) return container;
  const bytes = Buffer.from(String(container[key]), "base64").toString("latin1");
  const scrubbed = scrubText(bytes, secret);
  return scrubbed === bytes
    ? container
    : { ...container, [key]: Buffer.from(scrubbed, "latin1").toString("base64") };
}

/** Keeps only the fields that MCP defines. Returns undefined if clients would reject the block. */
export function readBlock(raw: Json, secret: string | undefined): CheckedBlock | undefined {
  if (!isJsonObject(raw)) return undefined;
  // Nearly every block is plain text, which needs no schema.
  if (raw.type === "text" && typeof raw.text === "string" && !raw.annotations && !raw._meta) {
    return { kind: "text", block: { type: "text", text: raw.text } };
  }
  // The SDK's schemas take only JavaScript's numbers, for a priority or a size.
  const cleaned = {
    ...dropInvalidFields(roundNumbers(raw, "_meta") as JsonObject),
    ...(isJsonObject(raw.resource) && { resource: dropInvalidFields(raw.resource) }),
  };
  const parsed = specTypeSchemas.ContentBlock["~standard"].validate(cleaned);
  if (parsed.issues !== undefined) return undefined;

  const { type } = parsed.value;
  const block = parsed.value as JsonObject;
  if (type === "image" || type === "audio") return { kind: type, block: scrubBinary(block, "data", secret) };
  if (type !== "resource") return { kind: type, block };
  const resource = block.resource as JsonObject;
  if (resource.text !== undefined) return { kind: "text", block };
  return { kind: "blob", block: { ...block, resource: scrubBinary(resource, "blob", secret) } };
}
