// Scripts for `startModel` that demand and refuse what real providers do, by their users' bug reports. Each calls
// a tool whenever it may, and otherwise answers.
import { isDeepStrictEqual } from "node:util";
import { sendDeltas } from "./model.ts";

export const ANSWER = "It is open.";

const assistants = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const callsOf = (body) => assistants(body).flatMap(({ tool_calls: calls = [] }) => calls);
const openAiError = (message) => [400, { error: { message } }];

/**
 * `refuse(body)` gives `[status, reply]` to refuse a request. `whole` has the fields of an unstreamed message, and
 * `deltas` the same fields as they are streamed. `call` and `fn` are added to a tool call and its function.
 */
function provider({
  refuse,
  whole = {},
  deltas = [whole],
  call = {},
  fn = {},
  late = false,
  mayCall = canCall,
}) {
  return (body, res) => {
    const send = (status, reply) =>
      void res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
    const refusal = refuse(body);
    if (refusal) return send(...refusal);

    const name = mayCall(body) && body.tools[0].function.name;
    const plain = {
      id: `call_${body.messages.length}`,
      type: "function",
      function: { name, arguments: '{"key":"PAY-1"}', ...fn },
    };
    const said = name ? { content: null, tool_calls: [{ ...plain, ...call }] } : { content: ANSWER };
    const finish = name ? "tool_calls" : "stop";
    const message = { role: "assistant", refusal: null, annotations: [], ...whole, ...said };
    if (!body.stream) return send(200, { choices: [{ index: 0, message, finish_reason: finish }] });
    const rest = name && late ? [{ tool_calls: [{ index: 0, ...plain }] }, { tool_calls: [call] }] : [said];
    return sendDeltas(res, [...deltas, ...rest], finish);
  };
}

function canCall({ tools, tool_choice: choice }) {
  return tools !== undefined && choice !== "none";
}

const lacks = (parts, fields) =>
  parts.some((part) => Object.entries(fields).some(([key, value]) => !isDeepStrictEqual(part[key], value)));

/** Wants `whole` back on every assistant message. */
const wanting = (whole, deltas, message) => ({
  whole,
  deltas,
  refuse: (body) => lacks(assistants(body), whole) && openAiError(message),
});

const signed = { extra_content: { google: { thought_signature: "c2lnbmVk" } } };
const gemini = {
  call: signed,
  refuse: (body) =>
    lacks(callsOf(body), signed) && [
      400,
      [
        {
          error: {
            code: 400,
            message: "Function call is missing a thought_signature in functionCall parts.",
          },
        },
      ],
    ],
};

const NOT_PASSED_BACK = "The `reasoning_content` in the thinking mode must be passed back to the API.";
const detail = (type, index, fields) => ({ type: `reasoning.${type}`, format: "some-v1", index, ...fields });
const details = [
  detail("text", 0, { text: "Hm. Hm. ", signature: "b25l" }),
  detail("text", 1, { text: "Look.", signature: "dHdv" }),
  detail("encrypted", 1, { data: "YQ==" }),
  detail("encrypted", 1, { data: "Yg==" }),
];
const thinking = (text, signature) => ({ type: "thinking", thinking: text, signature });
const claude = wanting(
  { thinking_blocks: [thinking("Let me look.", "b25l"), thinking("Now.", "dHdv")] },
  [
    ["Let me", ""],
    [" look.", ""],
    ["", "b25l"],
    ["Now.", ""],
    ["", "dHdv"],
  ].map((piece) => ({
    thinking_blocks: [thinking(...piece)],
  })),
  "Invalid `signature` in `thinking` block",
);

const NO_TOOL_CONFIG =
  "The toolConfig field must be defined when using toolUse and toolResult content blocks.";
const bedrock = (body) => !body.tools && callsOf(body).length > 0 && openAiError(NO_TOOL_CONFIG);

/** Refuses every field of an assistant message but the standard ones and `allowed`. */
const strict =
  (reply, ...allowed) =>
  (body) => {
    const known = ["role", "content", "tool_calls", ...allowed];
    const field = assistants(body)
      .flatMap(Object.keys)
      .find((key) => !known.includes(key));
    return field && reply(field);
  };

const scripts = {
  Gemini: gemini,
  "Gemini, with the signature in a delta of its own": { ...gemini, late: true },
  "a gateway that signs the function": {
    fn: { thought_signature: "c2ln" },
    refuse: (body) =>
      callsOf(body).some((call) => call.function.thought_signature !== "c2ln") && openAiError("Bad request"),
  },
  DeepSeek: wanting(
    { reasoning_content: "Hm. Hm. Look." },
    ["", "Hm. ", "Hm. ", "Look.", null].map((piece) => ({ content: null, reasoning_content: piece })),
    NOT_PASSED_BACK,
  ),
  "DeepSeek, with nothing to think about": wanting({ reasoning_content: "" }, undefined, NOT_PASSED_BACK),
  OpenRouter: wanting(
    { reasoning_details: details },
    [
      [detail("text", 0, { text: "Hm. ", signature: null })],
      [detail("text", 0, { text: "Hm. " })],
      [detail("text", 0, { signature: "b25l" })],
      ...details.slice(1).map((block) => [block]),
      [],
    ].map((pieces) => ({ reasoning_details: pieces })),
    "Provider returned error",
  ),
  "a provider with a field of its own": wanting({ x_state: { turn: "abc" } }, undefined, "Bad request"),
  Bedrock: { refuse: bedrock },
  "Bedrock, thinking": { ...claude, refuse: (body) => bedrock(body) || claude.refuse(body) },
  "Bedrock, behind a gateway that refuses tool_choice": {
    refuse: (body) => bedrock(body) || (body.tool_choice && openAiError("Unsupported value: none")),
    mayCall: ({ messages }) => !messages.at(-1).content.includes("not made"),
  },
  "Bedrock, behind a gateway that ignores tool_choice": {
    refuse: bedrock,
    mayCall: ({ messages }) => !messages.at(-1).content.includes("not made"),
  },
  Groq: {
    whole: { reasoning: "Hm." },
    refuse: strict((field) => openAiError(`'messages.1' : property '${field}' is unsupported`)),
  },
  "a provider that wants one of its fields and refuses the other": {
    whole: { reasoning: "Hm.", x_state: "abc" },
    refuse: (body) =>
      strict((field) => [422, { detail: [{ type: "extra_forbidden", loc: [field] }] }], "x_state")(body) ||
      (lacks(assistants(body), { x_state: "abc" }) && openAiError("Bad request")),
  },
  "a provider that does not say which field it refuses": {
    whole: { reasoning: "Hm." },
    refuse: strict(() => openAiError("Bad request")),
  },
};

export const PROVIDERS = Object.fromEntries(
  Object.entries(scripts).map(([name, how]) => [name, provider(how)]),
);
