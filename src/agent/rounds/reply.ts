import { randomUUID } from "node:crypto";
import { Fault } from "../../core/fault.ts";

export interface ModelToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface ModelReply {
  text: string;
  calls: ModelToolCall[];
}

interface ToolCallDelta {
  index?: number;
  id?: string;
  /** Some servers send the arguments as an object. */
  function?: { name?: string; arguments?: unknown };
}

/** A whole message, or one delta of a streamed one. */
interface MessageDelta {
  content?: string | null;
  refusal?: string | null;
  tool_calls?: readonly ToolCallDelta[] | null;
}

/**
 * Assembles the model's reply. Streamed and whole replies both use this, so that they cannot behave
 * differently.
 */
export function createReplyBuilder(): {
  add(part: MessageDelta, finish: string | null): string;
  build(): ModelReply;
} {
  const calls: ModelToolCall[] = [];
  const byIndex = new Map<number | undefined, ModelToolCall>();
  let text = "";
  let finishReason: string | null = null;

  function addCall({ index, id = "", function: { name, arguments: args } = {} }: ToolCallDelta): void {
    let call = byIndex.get(index);
    // Some servers give every call the same index, or none.
    if (call === undefined || (name && (index === undefined || (id && id !== call.id)))) {
      call = { id, type: "function", function: { name: "", arguments: "" } };
      byIndex.set(index, call);
      calls.push(call);
    }
    call.function.name ||= name ?? "";
    call.function.arguments +=
      typeof args === "object" && args !== null ? JSON.stringify(args) : (args ?? "");
  }

  return {
    add({ content, refusal, tool_calls: parts }, finish) {
      for (const part of parts ?? []) addCall(part);
      finishReason ||= finish;
      const added = (content ?? "") + (refusal ?? "");
      text += added;
      return added;
    },
    build() {
      // Refuse a truncated reply: a call that was cut short could be mistaken for one without arguments.
      if (!finishReason || (finishReason === "length" && calls.length > 0)) {
        const message = "The model's reply broke off, so none of its calls was made.";
        throw new Fault("model_failed", message, "Try again, or without streaming.");
      }
      const seen = new Set<string>();
      for (const call of calls) {
        if (!call.id || seen.has(call.id)) call.id = `call_${randomUUID()}`;
        seen.add(call.id);
      }
      return { text, calls };
    },
  };
}
