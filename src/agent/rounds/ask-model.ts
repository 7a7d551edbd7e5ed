import OpenAI, { APIConnectionError, APIError } from "openai";
import { Fault } from "../../core/fault.ts";
import { objectOrEmpty } from "../../core/json.ts";
import { formatDuration } from "../../core/text/duration.ts";
import type { Dialect, Prompt } from "./dialect.ts";
import type { RoundEvent } from "./events.ts";
import { conversationFault, modelFault, refusalText } from "./model-faults.ts";
import type { Model } from "./model-settings.ts";
import { createReplyBuilder, type MessageDelta, type ModelReply, type ReplyBuilder } from "./reply.ts";

interface ModelRequest extends Prompt {
  dialect: Dialect;
  stream: boolean;
  signal: AbortSignal | undefined;
}

/** A model may think for minutes before it sends anything. */
const DEFAULT_TIMEOUT = 180_000;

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

/** Whether the endpoint objects to the request's form. A gateway may pass that on as a 5xx, or in a stream. */
function isRefusal(error: unknown): error is APIError {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return false;
  if (conversationFault(error)) return false;
  return [400, 422, undefined].includes(error.status) || error.message.includes("toolConfig");
}

/** Sends one request, and yields the chunks of the reply, or the whole reply as one. */
async function* requestReply(
  model: Model,
  { dialect, stream, signal, ...prompt }: ModelRequest,
): AsyncGenerator<[part: MessageDelta, finish: string | null], void> {
  const body = { ...dialect.body(prompt), model: model.name ?? "" };
  const { completions } = createOpenAiClient(model).chat;
  if (stream) {
    // The chunk that reports token usage has no choices.
    for await (const { choices } of await completions.create({ ...body, stream }, { signal }))
      yield [choices?.[0]?.delta ?? {}, choices?.[0]?.finish_reason ?? null];
    return;
  }
  const whole = await completions.create({ ...body, stream }, { signal });
  // A gateway that has sent its 200 already can report the provider's failure only in the body.
  const { error } = objectOrEmpty(whole);
  if (error) throw new APIError(undefined, objectOrEmpty(error), undefined, undefined);
  const [choice] = whole.choices;
  yield [choice?.message ?? {}, choice?.finish_reason ?? "stop"];
}

/**
 * Adds what the model sends to `reply`, and yields the text as it arrives. It gives up on a model that falls silent:
 * the library's own timeout ends at the headers, and a gateway's keep-alive comments defeat that of `fetch`.
 */
async function* readReply(
  model: Model,
  request: ModelRequest,
  reply: ReplyBuilder,
): AsyncGenerator<RoundEvent, void> {
  const { timeout = DEFAULT_TIMEOUT } = model;
  const silence = new AbortController();
  const signal = AbortSignal.any([silence.signal, request.signal ?? []].flat());
  const message = `The model sent nothing for ${formatDuration(timeout)}, so the request was ended.`;
  const hint = "Try again. If the model needs longer, whoever set it up can raise TOOLGRANT_MODEL_TIMEOUT.";
  const startTimer = (): NodeJS.Timeout =>
    setTimeout(() => silence.abort(new Fault("model_failed", message, hint)), timeout);
  let timer = startTimer();
  try {
    for await (const [part, finish] of requestReply(model, { ...request, signal })) {
      clearTimeout(timer);
      const text = reply.add(part, finish);
      if (text) yield { type: "text", text };
      timer = startTimer();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  // The library ends an aborted stream quietly, and throws an error of its own at other times.
  signal.throwIfAborted();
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
      if (!request.dialect.adapt(request, refusalText(error))) throw modelFault(firstRefusal, model);
    }
  }
}
