import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { NOT_GRANTED } from "../../core/policy/refusals.ts";
import type { ResultEvent } from "./events.ts";
import type { Offer, ToolClient } from "./offer.ts";
import type { ToolCall } from "./reply.ts";

type Outcome = Omit<ResultEvent, "type" | "id">;

const NOT_AN_OBJECT: Outcome = {
  isError: true,
  code: "invalid_arguments",
  text: "The arguments are not a JSON object, so the call was not made.",
};

const objectOr = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

function argumentsOf(written: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(written.trim() || "{}");
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function blockText(block: Json): string {
  const { type, text, resource, uri } = objectOr(block);
  const shown = text ?? objectOr(resource).text ?? uri;
  return typeof shown === "string" ? shown : `[${String(type)} left out]`;
}

function outcomeOf({ content, structuredContent, isError, _meta }: JsonObject): Outcome {
  const blocks = Array.isArray(content) ? content.map(blockText) : [];
  const { code } = objectOr(objectOr(_meta)["toolgrant/error"]);
  const { invocationId } = objectOr(objectOr(_meta)["toolgrant/receipt"]);
  return {
    text: blocks.length > 0 ? blocks.join("\n") : (JSON.stringify(structuredContent) ?? ""),
    isError: isError === true,
    ...(typeof code === "string" && { code }),
    ...(typeof invocationId === "string" && { invocationId }),
  };
}

/**
 * Makes one call that the model asked for. The model's mistakes come back as error results, which it can read.
 * A tool that was not offered is never called, even if the caller is granted it.
 */
export async function runCall(
  client: ToolClient,
  offers: readonly Offer[],
  call: ToolCall,
): Promise<Outcome> {
  const { name, arguments: written } = call.function;
  if (!offers.some((offer) => offer.name === name))
    return { isError: true, code: NOT_GRANTED.code, text: NOT_GRANTED.message };
  const args = argumentsOf(written);
  if (args === undefined) return NOT_AN_OBJECT;
  return outcomeOf(objectOr(await client.callTool({ name, arguments: args })));
}
