// Providers disagree about what a request must and must not hold, and a gateway hides which provider is behind
// it. So a conversation learns that from the endpoint's refusals. Asking a model again runs no tool.
import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import type { Message } from "./events.ts";
import type { ToolOffer } from "./offer.ts";
import { filterProviderFields } from "./provider-fields.ts";

export interface Prompt {
  messages: Message[];
  offers: readonly ToolOffer[];
  /** True if the model is to answer without calling a tool. */
  spent: boolean;
}

/**
 * The ways to ask for an answer, best first. Bedrock wants `tools` whenever the history has tool calls, and has
 * no `tool_choice: none`, which some gateways in front of it refuse.
 */
const LAST_REQUEST_FORMS = ["no tools", "choice none", "tools"] as const;

/** How Mistral, Bedrock and many models' chat templates complain of the order of messages. */
const WRONG_ORDER = /\brole '|alternate|same turn/i;

/** Puts a reply before each question that follows an interrupted one, or a tool's result. */
function withAlternatingRoles(messages: Message[]): Message[] {
  return messages.flatMap((message, index): Message[] =>
    message.role === "user" && ["user", "tool"].includes(messages[index - 1]?.role ?? "")
      ? [{ role: "assistant", content: "(My reply was interrupted.)" }, message]
      : [message],
  );
}

export class Dialect {
  #form = 0;
  #mustAlternate = false;
  readonly #refusedFields = new Set<string>();

  /** True if even the last request lists the tools, so that the model may still ask for them. */
  get alwaysListsTools(): boolean {
    return this.#form > 0;
  }

  body({ messages, offers, spent }: Prompt): Omit<ChatCompletionCreateParams, "model"> {
    const form = spent ? LAST_REQUEST_FORMS[this.#form] : "tools";
    const tools = offers.map(({ name, description, inputSchema }) => ({
      type: "function" as const,
      function: { name, description, parameters: inputSchema },
    }));
    const sent = filterProviderFields(messages, (name) => !this.#refusedFields.has(name));
    return {
      messages: this.#mustAlternate ? withAlternatingRoles(sent) : sent,
      ...(form !== "no tools" && { tools }),
      ...(form === "choice none" && { tool_choice: "none" }),
    };
  }

  /** Changes how `prompt` is sent, after a refusal with this text. Returns false if nothing is left to try. */
  adapt({ messages, spent }: Prompt, refusal: string): boolean {
    if (!this.#mustAlternate && WRONG_ORDER.test(refusal)) {
      this.#mustAlternate = true;
      return true;
    }
    const sent = new Set<string>();
    filterProviderFields(messages, (name) => !this.#refusedFields.has(name) && Boolean(sent.add(name)));
    const words = new Set(refusal.match(/[\w-]+/g));
    const named = [...sent].filter((name) => words.has(name));
    if (named.length === 0 && spent && this.#form < LAST_REQUEST_FORMS.length - 1) {
      this.#form++;
      return true;
    }
    // Some providers refuse a field that they sent themselves, and not all of them say which.
    for (const name of named.length > 0 ? named : sent) this.#refusedFields.add(name);
    if (named.length === 0) this.#form = 0;
    return sent.size > 0;
  }
}
