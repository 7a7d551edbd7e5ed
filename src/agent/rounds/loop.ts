import { askModel } from "./ask-model.ts";
import type { Message, RoundEvent } from "./events.ts";
import type { Model } from "./model-settings.ts";
import { chooseTools, type OfferFilter, type ToolClient } from "./offer.ts";
import { runModelCall } from "./run-call.ts";

export interface Conversation extends OfferFilter {
  /** Connected to a broker's `/mcp`. */
  client: ToolClient;
  model: Model;
  messages: readonly Message[];
  /** The budget of rounds. By default, the highest `toolRounds` among the chosen tools' Connectors. */
  rounds?: number | undefined;
  /** Default true. */
  stream?: boolean | undefined;
  /** Aborting it cancels the request to the model, and no further tool call is made. */
  signal?: AbortSignal | undefined;
}

/**
 * Runs rounds until the model answers. A round is one reply that asks for tools, and those calls, made in
 * order.
 */
export async function* converse(conversation: Conversation): AsyncGenerator<RoundEvent, void> {
  const { client, model, stream = true, signal } = conversation;
  const offers = await chooseTools(client, conversation);
  const budget = conversation.rounds ?? offers.reduce((max, { toolRounds }) => Math.max(max, toolRounds), 1);
  const messages = [...conversation.messages];
  yield {
    type: "start",
    budget,
    tools: offers.map(({ name, connector, tool }) => ({ name, connector, tool })),
  };

  for (let rounds = 0; ; rounds++) {
    const spent = !(rounds < budget);
    const { text, calls } = yield* askModel(model, { messages, offers: spent ? [] : offers, stream, signal });
    // Once the budget is spent no tools are offered, and any calls that the model still asks for are dropped.
    if (spent || calls.length === 0) {
      messages.push({ role: "assistant", content: text });
      yield { type: "done", answer: text, rounds, spent, messages };
      return;
    }

    messages.push({ role: "assistant", content: text || null, tool_calls: calls });
    for (const call of calls) {
      const { id } = call;
      yield { type: "call", id, round: rounds + 1, ...call.function };
      signal?.throwIfAborted();
      const result = await runModelCall(client, offers, call);
      messages.push({ role: "tool", tool_call_id: id, content: result.text });
      yield { type: "result", id, ...result };
    }
  }
}
