import { askModel } from "./ask-model.ts";
import { Dialect } from "./dialect.ts";
import type { Incomplete, Message, RoundEvent } from "./events.ts";
import type { Model } from "./model-settings.ts";
import { chooseTools, type OfferFilter, type ToolClient, type ToolOffer } from "./offer.ts";
import type { ModelReply, ModelToolCall } from "./reply.ts";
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
  /** Yields a `checkpoint` before and after each call, so that a conversation can go on after an error or an abort. */
  checkpoints?: boolean | undefined;
}

const NOT_CALLED = "This call was not made, and no further call will be. Answer with what you have.";
const NOT_REACHED = "This call was not made, because the conversation was interrupted.";
const INTERRUPTED =
  "The conversation was interrupted during this call, which may have taken effect. Check before you repeat it.";
const EMPTY: Incomplete = { code: "empty", message: "The model gave no answer." };

/** Bedrock refuses text that is only white space. */
function callMessage({ text, calls, fields }: ModelReply): Message {
  return { ...fields, role: "assistant", content: text.trim() ? text : null, tool_calls: calls };
}

function resultMessage({ id }: ModelToolCall, content: string): Message {
  return { role: "tool", tool_call_id: id, content };
}

/** The messages that tell the model that the calls in its reply were not made. */
function declineCalls(reply: ModelReply): Message[] {
  return [callMessage(reply), ...reply.calls.map((call) => resultMessage(call, NOT_CALLED))];
}

/** Makes a reply's calls in order, and adds the reply and their results to `messages`. */
async function* runRound(
  { client, signal, checkpoints }: Conversation,
  { offers, messages, round }: { offers: readonly ToolOffer[]; messages: Message[]; round: number },
  reply: ModelReply,
): AsyncGenerator<RoundEvent, void> {
  // Providers refuse a conversation in which a call has no result, so each has one from the start.
  const results = reply.calls.map((call) => resultMessage(call, NOT_REACHED));
  const soFar = (): Message[] => [...messages, callMessage(reply), ...results];
  for (const [index, call] of reply.calls.entries()) {
    const { id, function: asked } = call;
    results[index] = resultMessage(call, INTERRUPTED);
    if (checkpoints) yield { type: "checkpoint", messages: soFar() };
    yield { type: "call", id, round, name: asked.name, arguments: asked.arguments };
    signal?.throwIfAborted();
    const result = await runModelCall(client, offers, call);
    results[index] = resultMessage(call, result.text);
    if (checkpoints) yield { type: "checkpoint", messages: soFar() };
    yield { type: "result", id, ...result };
  }
  messages.push(callMessage(reply), ...results);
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
      const isEmpty = text.trim() === "";
      const incomplete = reply.incomplete ?? (isEmpty ? EMPTY : undefined);
      // Many providers would refuse the rest of a conversation that has an empty message.
      if (!isEmpty) messages.push({ ...fields, role: "assistant", content: text });
      yield { type: "done", answer: text, rounds, spent, ...(incomplete && { incomplete }), messages };
      return;
    }
    yield* runRound(conversation, { offers, messages, round: rounds + 1 }, reply);
  }
}
