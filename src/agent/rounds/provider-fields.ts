// Fields that a provider adds to an assistant message or a tool call, such as a signature of the model's
// reasoning. Many providers want theirs back in later requests, so they are kept whatever they are called.
import { isJsonObject, type Json, type JsonObject, objectOrEmpty, ownValue } from "../../core/json.ts";
import type { Message } from "./events.ts";

/** The fields that the loop writes itself, in a message, a tool call and its `function`. */
const OWN_FIELDS = {
  message: ["role", "content", "tool_calls"],
  call: ["id", "type", "function"],
  function: ["name", "arguments"],
};

/** Fields of replies only, and media, which the model's host might fetch. */
const NEVER_SENT = new Set(["index", "refusal", "annotations", "function_call", "audio", "images", "videos"]);
const URL_KEY = /ur[li]s?":/i;
/** The names of fields that hold prose, which is streamed in pieces. */
const PROSE_KEY = /(reasoning|thinking|thought|content|text|summary)$/;

/** False for media, and for a value that names a URL: the loop sends a model nothing but text. */
export function isSendable(name: string, value: unknown): boolean {
  return !NEVER_SENT.has(name) && !URL_KEY.test(JSON.stringify({ [name]: value }));
}

/** The provider's own fields in a message, tool call or function, or in a delta of one. */
export function providerFields(part: unknown, of: keyof typeof OWN_FIELDS): JsonObject {
  return Object.fromEntries(
    Object.entries(objectOrEmpty(part)).filter(
      ([name, value]) => value !== null && !OWN_FIELDS[of].includes(name) && isSendable(name, value),
    ),
  );
}

/** Whether `piece` is more of the same block of reasoning. A signature ends a block. */
function continues(block: JsonObject, piece: JsonObject): boolean {
  const agrees = (key: string): boolean => !block[key] || !piece[key] || block[key] === piece[key];
  const hasProse = (part: JsonObject): boolean =>
    Object.entries(part).some(([key, value]) => PROSE_KEY.test(key) && typeof value === "string");
  return (
    hasProse(block) &&
    !(block.signature && piece.signature !== block.signature && hasProse(piece)) &&
    (block.index ?? piece.index) === (piece.index ?? block.index) &&
    ["type", "id", "signature"].every(agrees)
  );
}

function mergeValue(key: string, before: Json | undefined, piece: Json): Json {
  if (typeof before === "string" && typeof piece === "string")
    // Labels such as `format` are repeated in every delta.
    return !PROSE_KEY.test(key) && before === piece ? before : before + piece;
  if (isJsonObject(before) && isJsonObject(piece)) return mergeDelta(before, piece);
  if (Array.isArray(before) && Array.isArray(piece)) {
    // A signature covers a whole block, so a block that is sent back in pieces is refused.
    const [last, first] = [before.at(-1), piece[0]];
    const joins = isJsonObject(last) && isJsonObject(first) && continues(last, first);
    if (joins) before[before.length - 1] = mergeDelta(last, first);
    for (const item of piece.slice(joins ? 1 : 0)) before.push(item);
    return before;
  }
  return piece ?? before ?? null;
}

/** Adds a streamed delta to what came before it, to give what a whole reply would have held. */
export function mergeDelta(before: JsonObject, delta: JsonObject): JsonObject {
  const merged = Object.entries(delta).map(([key, piece]) => [
    key,
    mergeValue(key, ownValue(before, key), piece),
  ]);
  return { ...before, ...Object.fromEntries(merged) };
}

/** Copies a conversation with only those provider fields that `keep` accepts. */
export function filterProviderFields(messages: Message[], keep: (name: string) => boolean): Message[] {
  const filter = <Part extends object>(part: Part, of: keyof typeof OWN_FIELDS): Part =>
    Object.fromEntries(
      Object.entries(part).filter(([name]) => OWN_FIELDS[of].includes(name) || keep(name)),
    ) as Part;
  return messages.map((message) => {
    if (message.role !== "assistant") return message;
    const calls = message.tool_calls?.map((call) => ({
      ...filter(call, "call"),
      ...("function" in call && { function: filter(objectOrEmpty(call.function), "function") }),
    }));
    return { ...filter(message, "message"), ...(calls && { tool_calls: calls }) } as Message;
  });
}
