import { askModel } from "./ask-model.ts";
import { Dialect } from "./dialect.ts";
import type { Message, RoundEvent } from "./events.ts";
import type { Model } from "./model-settings.ts";
import { chooseTools, type OfferFilter, type ToolClient } from "./offer.ts";
import type { ModelReply } from "./reply.ts";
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

const NOT_CALLED = "This call was not made, and no further call will be. Answer with what you have.";

/** Bedrock refuses text that is only white space. */
function callMessage({ text, calls, fields }: ModelReply): Message {
  return { ...fields, role: "assistant", content: text.trim() ? text : null, tool_calls: calls };
}

/** The messages that tell the model that the calls in its reply were not made. */
function declineCalls(reply: ModelReply): Message[] {
  const results = reply.calls.map(
    ({ id }): Message => ({ role: "tool", tool_call_id: id, content: NOT_CALLED }),
  );
  return [callMessage(reply), ...results];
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
  const dialect = new Dialect();
  yield {
    type: "start",
    budget,
    tools: offers.map(({ name, connector, tool }) => ({ name, connector, tool })),
  };

  for (let rounds = 0; ; rounds++) {
    const spent = !(rounds < budget);
    const request = { messages, offers, spent, dialect, stream, signal };
    let reply = yield* askModel(model, request);
    // A model that could not be kept from seeing its tools gets one more chance to answer.
    if (spent && dialect.alwaysListsTools && reply.calls.length > 0)
      reply = yield* askModel(model, { ...request, messages: [...messages, ...declineCalls(reply)] });
    const { text, calls, fields } = reply;
    // Once the budget is spent, any calls that the model still asks for are dropped.
    if (spent || calls.length === 0) {
      messages.push({ ...fields, role: "assistant", content: text });
      yield { type: "done", answer: text, rounds, spent, messages };
      return;
    }

    messages.push(callMessage(reply));
    for (const call of calls) {
      const { id, function: asked } = call;
      yield { type: "call", id, round: rounds + 1, name: asked.name, arguments: asked.arguments };
      signal?.throwIfAborted();
      const result = await runModelCall(client, offers, call);
      messages.push({ role: "tool", tool_call_id: id, content: result.text });
      yield { type: "result", id, ...result };
    }
  }
}
