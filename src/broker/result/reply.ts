// The MCP tool results that the broker hands back: a checked result, or a refusal.

import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { Refusal } from "../../core/policy/decision.ts";

export function jsonTextBlock(value: Json): JsonObject {
  return { type: "text", text: stringifyJson(value) };
}

function receiptMeta(invocationId: string): JsonObject {
  return { "toolgrant/receipt": { invocationId, untrusted: true } };
}

/** A result that has passed `checkResult`, with its receipt's id added. */
export function resultReply(result: JsonObject, invocationId: string): JsonObject {
  const meta = isJsonObject(result._meta) ? result._meta : undefined;
  return { ...result, _meta: { ...meta, ...receiptMeta(invocationId) } };
}

/** A refusal is a tool result and not a protocol error, so that the model gets to read its message. */
export function refusalReply(refusal: Refusal, invocationId: string | undefined): JsonObject {
  return {
    content: [{ type: "text", text: refusal.message }],
    isError: true,
    _meta: {
      "toolgrant/error": {
        code: refusal.code,
        ...(refusal.approvalId && { approvalId: refusal.approvalId }),
        ...(refusal.grant && { grant: refusal.grant }),
        ...(refusal.url && { url: refusal.url }),
      },
      ...(invocationId !== undefined && receiptMeta(invocationId)),
    },
  };
}

export const STORE_UNAVAILABLE: Refusal = {
  code: "store_unavailable",
  message: "The call was not made, because the broker cannot reach its database. You may try again later.",
};
