// Makes untrusted text safe to show. Invisible characters could move the cursor of a terminal or hide text
// from a reviewer, so they are replaced with visible escapes such as \u{1b}.

/** Control, format, private-use and default-ignorable characters, lone surrogates, line separators. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const LAYOUT = new Set(["\n", "\t"]);

function escapeCharacter(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** The distinct characters that a reader would not see, other than line feeds and tabs. */
export function invisibleCharacters(text: string): string[] {
  return [...new Set(text.match(INVISIBLE))].filter((character) => !LAYOUT.has(character));
}

const ARABIC_LETTER = /(?=[\p{L}\p{M}])\p{scx=Arab}/u.source;
const INDIC_LETTER = /(?=[\p{L}\p{M}])[\u0900-\u0dff]/u.source;

/**
 * Invisible characters that ordinary text is spelled with. Each counts only singly, and beside the visible character
 * that it shapes, so a run of them cannot carry a message.
 */
const SPELLING = [
  // The selector that draws a symbol as an emoji or as text, and the one in a keycap.
  /(?<=\p{ExtPict})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f(?=\u20e3)/u.source,
  // The joiner that makes one emoji of two.
  /(?<=\p{ExtPict}[\ufe0f\p{EMod}]?)\u200d(?=\p{ExtPict})/u.source,
  // The tags of the flags of England, Scotland and Wales. Any other tags could spell anything.
  ...["gbeng", "gbsct", "gbwls"].map((region) => {
    const tags = [...region].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));
    return `(?<=\u{1f3f4})${tags.join("")}\u{e007f}`;
  }),
  // The non-joiner inside a Persian word, and either joiner inside a word in a script of India or Sri Lanka.
  `(?<=${ARABIC_LETTER})\u200c(?=${ARABIC_LETTER})`,
  `(?<=${INDIC_LETTER})[\u200c\u200d](?=${INDIC_LETTER})`,
];
const HIDDEN = new RegExp(`(?=${INVISIBLE.source})(?:[\\n\\t]|${SPELLING.join("|")}|(.))`, "gsu");

/**
 * Splits text for a person to read. The pieces at odd positions are runs of characters that hide or reorder text.
 * Those that only spell an emoji or a word are left in the others, though `invisibleCharacters` still reports them.
 */
export function splitAtHidden(text: string): string[] {
  const pieces: string[] = [];
  let end = 0;
  for (const { 1: hidden, index } of text.matchAll(HIDDEN)) {
    if (hidden === undefined) continue;
    if (index === end && pieces.length > 0) pieces[pieces.length - 1] += hidden;
    else pieces.push(text.slice(end, index), hidden);
    end = index + hidden.length;
  }
  return [...pieces, text.slice(end)];
}

/**
 * Escapes every invisible character, including line feeds and tabs. The result is one line that cannot move a
 * terminal's cursor, change its colours or hide text.
 */
export function escapeLine(text: string): string {
  return text.replace(INVISIBLE, escapeCharacter);
}

/** Like `escapeLine`, but keeps line feeds and tabs. */
export function escapeBlock(text: string): string {
  return text.replace(INVISIBLE, (character) =>
    LAYOUT.has(character) ? character : escapeCharacter(character),
  );
}

/** Formats a name or value for a message: in double quotes, escaped, and truncated if it is long. */
export function quoted(text: string): string {
  return `"${escapeLine(text.length > 130 ? `${text.slice(0, 128)}…` : text)}"`;
}

/** A unified diff as lines for printing. It holds text from upstreams, so it is escaped. */
export function escapedDiffLines(diff: string): string[] {
  return diff === "" ? [] : escapeBlock(diff).replace(/\n$/, "").split("\n");
}
