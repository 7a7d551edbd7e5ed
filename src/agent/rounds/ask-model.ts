import OpenAI, { APIConnectionError, APIError } from "openai";
import { Fault } from "../../core/fault.ts";
import { objectOrEmpty } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Dialect, Prompt } from "./dialect.ts";
import type { RoundEvent } from "./events.ts";
import type { Model } from "./model-settings.ts";
import { createReplyBuilder, type ModelReply, type ReplyBuilder } from "./reply.ts";

interface ModelRequest extends Prompt {
  dialect: Dialect;
  stream: boolean;
  signal: AbortSignal | undefined;
}

const MAX_REASON_LENGTH = 300;

/** The library discards an error body that is not `{ error }`, as those of Gemini, Mistral and Cerebras are not. */
class CompatibleClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(status, { error: objectOrEmpty(first).error ?? first }, message, headers);
  }
}

function createOpenAiClient({ url, key }: Model): OpenAI {
  // Credentials and ids are all set here, or the library would read them from OPENAI_ variables and send them
  // to this endpoint.
  return new CompatibleClient({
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

/** Whether the endpoint objects to what the request holds. A gateway may pass that on as a 5xx, or in a stream. */
function isRefusal(error: unknown): error is APIError {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return false;
  return [400, 422, undefined].includes(error.status) || error.message.includes("toolConfig");
}

/** Sends one request, and adds what comes back to `reply`. Yields the text as it arrives. */
async function* readReply(
  model: Model,
  { dialect, stream, signal, ...prompt }: ModelRequest,
  reply: ReplyBuilder,
): AsyncGenerator<RoundEvent, void> {
  const body = { ...dialect.body(prompt), model: model.name ?? "" };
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
}

/** Asks the model for one reply. Yields the reply's text as it arrives, and returns the whole reply. */
export async function* askModel(model: Model, request: ModelRequest): AsyncGenerator<RoundEvent, ModelReply> {
  let firstRefusal: APIError | undefined;
  for (;;) {
    const reply = createReplyBuilder();
    try {
      yield* readReply(model, request, reply);
      return reply.build();
    } catch (error) {
      request.signal?.throwIfAborted();
      if (!isRefusal(error) || reply.hasText()) throw modelFault(error, model);
      // A later refusal may be only about what was changed, so the first is the one to report.
      firstRefusal ??= error;
      const refusal = `${error.message} ${JSON.stringify(error.error)}`;
      if (!request.dialect.adapt(request, refusal)) throw modelFault(firstRefusal, model);
    }
  }
}
