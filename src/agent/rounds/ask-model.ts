import OpenAI, { APIConnectionError, APIError } from "openai";
import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import { Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Message, RoundEvent } from "./events.ts";
import type { Model } from "./model-settings.ts";
import type { ToolOffer } from "./offer.ts";
import { createReplyBuilder, type ModelReply } from "./reply.ts";

interface ModelRequest {
  messages: Message[];
  /** If this is empty, the request has no `tools` field at all. */
  offers: readonly ToolOffer[];
  stream: boolean;
  signal: AbortSignal | undefined;
}

const MAX_REASON_LENGTH = 300;

function createOpenAiClient({ url, key }: Model): OpenAI {
  // Credentials and ids are all set here, or the library would read them from OPENAI_ variables and send them
  // to this endpoint.
  return new OpenAI({
    baseURL: url.replace(/\/chat\/completions\/?$/, ""),
    apiKey: key ?? "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    logLevel: "off",
    defaultHeaders: key === undefined ? { authorization: null } : {},
    fetchOptions: { redirect: "manual" },
  });
}

function modelFault(error: unknown, { url, key, name }: Model): Fault {
  if (error instanceof Fault) return error;
  const failed = (what: string, hint: string): Fault =>
    new Fault("model_failed", `The model endpoint ${new URL(url).host} ${what}`, hint);
  const checkUrl = "Check TOOLGRANT_MODEL_URL, which usually ends in /v1, and that the server is running.";
  if (error instanceof APIConnectionError) return failed("cannot be reached.", checkUrl);
  if (!(error instanceof APIError)) return failed("sent a reply that cannot be read.", checkUrl);
  // The server's message is left out, because these errors often quote a part of the key.
  if (error.status === 401 || error.status === 403)
    return failed(`refused the key (HTTP ${error.status}).`, "Check TOOLGRANT_MODEL_KEY.");
  const reason = key === undefined ? error.message : error.message.replaceAll(key, "[key]");
  const hint = name === undefined ? "It may need a model's name: set TOOLGRANT_MODEL." : checkUrl;
  const isPermanent = error.status !== undefined && error.status < 500 && error.status !== 429;
  return failed(
    `answered: ${escapeLine(reason.slice(0, MAX_REASON_LENGTH))}`,
    isPermanent ? hint : "Try again later.",
  );
}

/** Sends one request to the model. Yields the reply's text as it arrives, and returns the whole reply. */
export async function* askModel(model: Model, request: ModelRequest): AsyncGenerator<RoundEvent, ModelReply> {
  const { messages, offers, stream, signal } = request;
  const tools = offers.map(({ name, description, inputSchema }) => ({
    type: "function" as const,
    function: { name, description, parameters: inputSchema },
  }));
  const body: ChatCompletionCreateParams = {
    model: model.name ?? "",
    messages,
    ...(tools.length > 0 && { tools }),
  };
  const reply = createReplyBuilder();
  try {
    const { completions } = createOpenAiClient(model).chat;
    if (stream) {
      for await (const { choices } of await completions.create({ ...body, stream }, { signal })) {
        // The chunk that reports token usage has no choices.
        const text = choices?.[0] && reply.add(choices[0].delta ?? {}, choices[0].finish_reason);
        if (text) yield { type: "text", text };
      }
    } else {
      const [choice] = (await completions.create({ ...body, stream }, { signal })).choices;
      const text = choice && reply.add(choice.message, choice.finish_reason ?? "stop");
      if (text) yield { type: "text", text };
    }
    return reply.build();
  } catch (error) {
    signal?.throwIfAborted();
    throw modelFault(error, model);
  }
}
