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
