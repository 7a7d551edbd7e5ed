import { randomUUID } from "node:crypto";
import { Fault } from "../../core/fault.ts";
import { hasUnsafeInteger, type JsonObject, objectOrEmpty } from "../../core/json.ts";
import type { Incomplete } from "./events.ts";
import { mergeDelta, providerFields } from "./provider-fields.ts";

export interface ModelToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface ModelReply {
  text: string;
  /** Each has the fields that the provider added to it. */
  calls: ModelToolCall[];
  /** The fields that the provider added to the message. */
  fields: JsonObject;
  /** Set if the provider ended the reply before the model did. Such a reply has no calls. */
  incomplete: Incomplete | undefined;
}

export interface ReplyBuilder {
  /** Returns the text that `part` adds. */
  add(part: MessageDelta, finish: string | null): string;
  hasText(): boolean;
  build(): ModelReply;
}

interface ToolCallDelta {
  index?: number;
  id?: string;
  /** Some servers send the arguments as an object. */
  function?: { name?: string; arguments?: unknown } | null;
}

/** A whole message, or one delta of a streamed one. */
export interface MessageDelta {
  /** Some servers send a list of parts, with the reasoning among them. */
  content?: string | readonly unknown[] | null;
  refusal?: string | null;
  tool_calls?: readonly ToolCallDelta[] | null;
}

/** Values of `finish_reason`. Each list starts with OpenAI's word, if it has one, and goes on with other providers'. */
const FAILED = /error|abort|malformed|insufficient_system_resource/i;
const ENDED_EARLY: [finishReason: RegExp, Incomplete][] = [
  [
    /content_filter|safety|prohibited|recitation|guardrail|refusal|sensitive/i,
    { code: "filtered", message: "The content filter of the model's provider stopped the reply." },
  ],
  [
    /length|max_tokens|context_window/i,
    { code: "cut", message: "The reply was cut off at the model's limit on length." },
  ],
];

function textOf(content: MessageDelta["content"]): string {
  if (!Array.isArray(content)) return String(content ?? "");
  const texts = content.map(objectOrEmpty).filter(({ type }) => type === "text");
  return texts.map(({ text }) => text).join("");
}

function addFields(target: object, delta: JsonObject): void {
  Object.assign(target, mergeDelta(objectOrEmpty(target), delta));
}

/**
 * Assembles the model's reply. Streamed and whole replies both use this, so that they cannot behave
 * differently.
 */
export function createReplyBuilder(): ReplyBuilder {
  const calls: ModelToolCall[] = [];
  const byIndex = new Map<number | undefined, ModelToolCall>();
  let text = "";
  let fields: JsonObject = {};
  let finishReason: string | null = null;

  function addCall(delta: ToolCallDelta): void {
    const { index, id = "" } = delta;
    const { name, arguments: args } = delta.function ?? {};
    let call = index === undefined ? calls.at(-1) : byIndex.get(index);
    // Some servers give every call the same index, or none.
    if (call === undefined || (name && (index === undefined || (id && id !== call.id)))) {
      call = { id, type: "function", function: { name: "", arguments: "" } };
      byIndex.set(index, call);
      calls.push(call);
    }
    if (hasUnsafeInteger(args)) {
      const message =
        "The model sent a call's arguments as an object, so a long number in them lost its last digits.";
      throw new Fault(
        "model_failed",
        message,
        "Use a server that sends them as JSON text, as OpenAI's API does.",
      );
    }
    call.function.name ||= name ?? "";
    call.function.arguments +=
      typeof args === "object" && args !== null ? JSON.stringify(args) : (args ?? "");
    addFields(call, providerFields(delta, "call"));
    addFields(call.function, providerFields(delta.function, "function"));
  }

  return {
    add(delta, finish) {
      const { content, refusal, tool_calls: parts } = delta;
      fields = mergeDelta(fields, providerFields(delta, "message"));
      for (const part of parts ?? []) addCall(part);
      finishReason ||= finish;
      const added = textOf(content) + (refusal ?? "");
      text += added;
      return added;
    },
    hasText: () => text !== "",
    build() {
      const reason = finishReason || "error";
      const incomplete = ENDED_EARLY.find(([pattern]) => pattern.test(reason))?.[1];
      // Refuse a truncated reply: a call that was cut short could be mistaken for one without arguments.
      if (FAILED.test(reason) || (incomplete && calls.length > 0)) {
        const message = `The model's reply broke off${calls.length > 0 ? ", so none of its calls was made" : ""}.`;
        throw new Fault("model_failed", message, `${incomplete?.message ?? ""} Try again.`.trim());
      }
      const seen = new Set<string>();
      for (const call of calls) {
        if (!call.id || seen.has(call.id)) call.id = `call_${randomUUID()}`;
        seen.add(call.id);
        // Bedrock streams no text for a call without arguments, and its gateways then fail on that in the history.
        if (call.function.arguments.trim() === "") call.function.arguments = "{}";
      }
      return { text, calls, fields, incomplete };
    },
  };
}
