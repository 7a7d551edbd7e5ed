// What Slack takes as a message, from its Block Kit reference and the types of its Node SDK. Two rules are from its users'
// bug reports: nothing in rich text may be empty, and all blocks together are refused from about 13,200 characters.
import Type from "typebox";
import { Compile } from "typebox/compile";

const closed = (properties) => Type.Object(properties, { additionalProperties: false });
const words = Type.String({ minLength: 1 });
const flag = Type.Optional(Type.Boolean());
const parent = (type, children, rest = {}) =>
  closed({ type: Type.Literal(type), elements: Type.Array(Type.Union(children), { minItems: 1 }), ...rest });

// Mentions and emoji are elements of other types. They are left out, so a message that has one is refused.
const style = Type.Optional(closed({ bold: flag, italic: flag, strike: flag, code: flag }));
const text = closed({ type: Type.Literal("text"), text: words, style });
const link = closed({ type: Type.Literal("link"), url: words, text: Type.Optional(words), style });
const date = closed({
  type: Type.Literal("date"),
  timestamp: Type.Integer(),
  format: words,
  fallback: words,
});
const block = parent("rich_text", [
  parent("rich_text_section", [text, link, date]),
  parent("rich_text_preformatted", [text, link]),
]);
const BLOCKS = Compile(Type.Array(block, { minItems: 1, maxItems: 50 }));

/** The error that an incoming webhook answers with, under status 400. Undefined if it takes the message. */
export function slackError({ text: fallback, blocks }) {
  if (!fallback && !blocks) return "no_text";
  if (blocks === undefined) return undefined;
  const isValid = BLOCKS.Check(blocks) && Buffer.byteLength(JSON.stringify(blocks)) <= 13_200;
  return isValid ? undefined : "invalid_blocks";
}

const leaves = ({ blocks }) => blocks.flatMap(({ elements }) => elements).flatMap(({ elements }) => elements);

/** What can be clicked in the channel. */
export const slackLinks = (message) => leaves(message).flatMap(({ url }) => url ?? []);

/** What is read in the channel, with `backticks` around code. */
export function slackText({ blocks }) {
  const shown = ({ text: words, fallback, style }) => (style?.code ? `\`${words}\`` : (words ?? fallback));
  return blocks
    .flatMap(({ elements }) => elements)
    .map(({ elements }) => elements.map(shown).join(""))
    .join("\n");
}
