// The words that the terminal and Markdown views share. Each marks foreign text in its own way.
import { inertLine } from "../../text/inert.ts";

/** Our own words, and between them `{ text }` that came from a manifest, a caller or an upstream. */
export type Phrase = readonly (string | { text: string; command?: true })[];

/** A template tag: what is interpolated is foreign, unless it is itself a phrase. */
export function say(words: TemplateStringsArray, ...values: (string | Phrase)[]): Phrase {
  return words.flatMap((word, index) => {
    const value = values[index] ?? [];
    return [word, ...(typeof value === "string" ? [{ text: value }] : value)];
  });
}

/** Something to type. */
export function command(text: string): Phrase {
  return [{ text, command: true }];
}

/** Words that no renderer acts on. A run of hex digits could be linked as a commit. */
const HARMLESS = /^(?!.*[0-9a-f]{7})[a-z0-9 ,;()]*$/i;

/** A foreign sentence, of which only what it quotes needs marking if the rest is plain words. */
export function prose(text: string): Phrase {
  if (text.length > 400 || !/^[a-z]/i.test(text) || text.includes('""')) return [{ text }];
  const pieces = text.split(/("[^"]+")/).map((piece, index) => (index % 2 === 1 ? { text: piece } : piece));
  return pieces.every((piece) => typeof piece !== "string" || HARMLESS.test(piece)) ? pieces : [{ text }];
}

/** `a, b, c and 4 more`. */
export function some(
  texts: readonly string[],
  most: number,
  mark = (text: string): Phrase => [{ text }],
): Phrase {
  const shown = texts.length === most + 1 ? texts : texts.slice(0, most);
  const rest = texts.length - shown.length;
  const listed = shown.flatMap((text, index): Phrase => (index === 0 ? mark(text) : [", ", ...mark(text)]));
  return rest === 0 ? listed : [...listed, ` and ${number(rest)} more`];
}

export function number(amount: number): string {
  return amount.toLocaleString("en-US");
}

export function plain(phrase: Phrase): string {
  const textOf = (part: Phrase[number]): string => {
    if (typeof part === "string") return part;
    return part.command ? `"${part.text}"` : part.text;
  };
  return inertLine(phrase.map(textOf).join(""));
}
