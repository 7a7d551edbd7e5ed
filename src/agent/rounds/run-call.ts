import { isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../../core/json.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { NOT_GRANTED } from "../../core/policy/refusals.ts";
import type { ResultEvent } from "./events.ts";
import type { ToolClient, ToolOffer } from "./offer.ts";
import type { ModelToolCall } from "./reply.ts";

type ResultForModel = Omit<ResultEvent, "type" | "id">;

const NOT_AN_OBJECT: ResultForModel = {
  isError: true,
  code: "invalid_arguments",
  text: "The arguments are not a JSON object, so the call was not made.",
};

function parseModelArguments(argumentsJson: string): JsonObject | undefined {
  try {
    const value: unknown = parseJson(argumentsJson);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function blockText(block: Json): string {
  const { type, text, resource, uri } = objectOrEmpty(block);
  const shown = text ?? objectOrEmpty(resource).text ?? uri;
  return typeof shown === "string" ? shown : `[${String(type)} left out]`;
}

function toResultForModel({ content, structuredContent, isError, _meta }: JsonObject): ResultForModel {
  const blocks = Array.isArray(content) ? content.map(blockText) : [];
  const { code, approvalId } = objectOrEmpty(objectOrEmpty(_meta)["toolgrant/error"]);
  const { invocationId } = objectOrEmpty(objectOrEmpty(_meta)["toolgrant/receipt"]);
  return {
    text: blocks.length > 0 ? blocks.join("\n") : (stringifyJson(structuredContent) ?? ""),
    isError: isError === true,
    ...(typeof code === "string" && { code }),
    ...(typeof approvalId === "string" && { approvalId }),
    ...(typeof invocationId === "string" && { invocationId }),
  };
}

/**
 * Makes one call that the model asked for. The model's mistakes come back as error results, which it can read.
 * A tool that was not offered is never called, even if the caller is granted it.
 */
export async function runModelCall(
  client: ToolClient,
  offers: readonly ToolOffer[],
  call: ModelToolCall,
): Promise<ResultForModel> {
  const { name, arguments: argumentsJson } = call.function;
  if (!offers.some((offer) => offer.name === name))
    return { isError: true, code: NOT_GRANTED.code, text: NOT_GRANTED.message };
  const args = parseModelArguments(argumentsJson);
  if (args === undefined) return NOT_AN_OBJECT;
  return toResultForModel(objectOrEmpty(await client.callTool({ name, arguments: args })));
}
