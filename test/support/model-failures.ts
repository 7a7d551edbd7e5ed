// Scripts for `startModel` that fail as real providers do, by their documentation and their users' bug reports.
import { sendDeltas } from "./model.ts";

const answering = (status, body) => (_, res) =>
  void res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

const refusing = (message, fields = {}, status = 400) => answering(status, { error: { message, ...fields } });

/** The error comes after a 200, in the stream or as the whole body. */
const late = (error) => (body, res) =>
  body.stream
    ? void res
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(`data: ${JSON.stringify({ error })}\n\n`)
    : answering(200, { error })(body, res);

/** A reply with this message and `finish_reason`. */
export const finishing = (finish, message) => (body, res) =>
  body.stream
    ? sendDeltas(res, [message], finish)
    : answering(200, { choices: [{ index: 0, message, finish_reason: finish }] })(body, res);

/** OpenRouter sends comments while it waits for a provider. */
export function hanging(_, res) {
  res.writeHead(200, { "content-type": "text/event-stream" });
  const timer = setInterval(() => res.write(": OPENROUTER PROCESSING\n\n"), 10);
  res.once("close", () => clearInterval(timer));
}

export const TOO_LONG = {
  OpenAI: refusing(
    "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens.",
    { type: "invalid_request_error", param: "messages", code: "context_length_exceeded" },
  ),
  Anthropic: refusing("prompt is too long: 214850 tokens > 200000 maximum", {
    type: "invalid_request_error",
  }),
  Bedrock: refusing("ValidationException: Input is too long for requested model."),
  Gemini: answering(400, [
    {
      error: {
        code: 400,
        message:
          "Unable to submit request because the input token count is 32825 but model only supports up to 32768.",
      },
    },
  ]),
  Mistral: answering(400, {
    object: "error",
    message: "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
  }),
  "LM Studio": late({ message: "request (29656 tokens) exceeds the available context size (8192 tokens)" }),
  "a proxy": (_, res) => void res.writeHead(413).end("Request Entity Too Large"),
};

export const FILTERED = {
  Azure: refusing(
    "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
    {
      param: "prompt",
      code: "content_filter",
    },
  ),
  OpenRouter: refusing(
    "Your chosen model requires moderation and your input was flagged",
    { code: 403 },
    403,
  ),
};

export const NO_CREDIT = refusing("Insufficient credits.", { code: 402 }, 402);
export const PROVIDER_DOWN = late({ code: 502, message: "Provider returned error" });

/** Refuses a call without its result, as all providers do, and a question straight after one, as Mistral does. */
export const strictAboutOrder = (script) => (body, res) => {
  const { messages } = body;
  const answered = new Set(messages.map(({ tool_call_id: id }) => id));
  if (messages.some(({ tool_calls: calls = [] }) => calls.some(({ id }) => !answered.has(id))))
    return refusing("Not the same number of function calls and responses")(body, res);
  if (messages.some(({ role }, index) => role === "user" && messages[index - 1]?.role === "tool"))
    return answering(400, {
      object: "error",
      message: "Unexpected role 'user' after role 'tool'",
      type: "invalid_request_message_order",
    })(body, res);
  return script(body, res);
};
