/** Control, format, private-use and default-ignorable characters, lone surrogates, line separators. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const LAYOUT = new Set(["\n", "\t"]);

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** The distinct characters that a reader would not see, other than line feeds and tabs. */
export function invisibleCharacters(text: string): string[] {
  return [...new Set(text.match(INVISIBLE))].filter((character) => !LAYOUT.has(character));
}

/** One line that cannot move a terminal's cursor, colour it or hide anything. */
export function inertLine(text: string): string {
  return text.replace(INVISIBLE, escaped);
}

/** Like `inertLine`, but line feeds and tabs stay. */
export function inertBlock(text: string): string {
  return text.replace(INVISIBLE, (character) => (LAYOUT.has(character) ? character : escaped(character)));
}

/** A name or value inside a message: quoted, inert and short. */
export function quoted(text: string): string {
  return `"${inertLine(text.length > 130 ? `${text.slice(0, 128)}…` : text)}"`;
}
