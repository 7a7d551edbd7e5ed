// The words that the terminal and Markdown views share. Each marks foreign text in its own way.
import { inertLine } from "../../text/inert.ts";

/** Our own words, and between them `{ text }` that came from a manifest, a caller or an upstream. */
export type Phrase = readonly (string | { text: string })[];

/** A template tag: what is interpolated is foreign, unless it is itself a phrase. */
export function say(words: TemplateStringsArray, ...values: (string | Phrase)[]): Phrase {
  return words.flatMap((word, index) => {
    const value = values[index] ?? [];
    return [word, ...(typeof value === "string" ? [{ text: value }] : value)];
  });
}

/** `a, b, c and 4 more`. */
export function some(texts: readonly string[], most: number): Phrase {
  const shown = texts.length === most + 1 ? texts : texts.slice(0, most);
  const rest = texts.length - shown.length;
  const listed = shown.flatMap((text, index): Phrase => (index === 0 ? [{ text }] : [", ", { text }]));
  return rest === 0 ? listed : [...listed, ` and ${number(rest)} more`];
}

export function number(amount: number): string {
  return amount.toLocaleString("en-US");
}

export function plain(phrase: Phrase): string {
  return inertLine(phrase.map((part) => (typeof part === "string" ? part : part.text)).join(""));
}
