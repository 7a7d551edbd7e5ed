// A phrase keeps our own words apart from untrusted text, so that the terminal and Markdown views can share wording
// and each escape that text in its own way.
import { formatNumber } from "../../text/format.ts";

/** Strings are our own words. `{ text }` is untrusted: it came from a manifest, a caller or an upstream. */
export type Phrase = readonly (string | { text: string; command?: true })[];

/**
 * A template tag that builds a phrase. An interpolated string is untrusted; an interpolated phrase is kept as it
 * is.
 */
export function say(words: TemplateStringsArray, ...values: (string | Phrase)[]): Phrase {
  return words.flatMap((word, index) => {
    const value = values[index] ?? [];
    return [word, ...(typeof value === "string" ? [{ text: value }] : value)];
  });
}

/** A command or other text for the reader to type. */
export function commandPhrase(text: string): Phrase {
  return [{ text, command: true }];
}

/** Text that no renderer turns into a link or formatting. Seven hex digits in a row could be linked as a commit. */
const HARMLESS = /^(?!.*[0-9a-f]{7})[a-z0-9 ,;()]*$/i;

/**
 * A phrase from an untrusted sentence. If everything outside its quotation marks is harmless words, only the
 * quoted parts are marked as untrusted. Otherwise all of it is.
 */
export function sentencePhrase(text: string): Phrase {
  if (text.length > 400 || !/^[a-z]/i.test(text) || text.includes('""')) return [{ text }];
  const pieces = text.split(/("[^"]+")/).map((piece, index) => (index % 2 === 1 ? { text: piece } : piece));
  return pieces.every((piece) => typeof piece !== "string" || HARMLESS.test(piece)) ? pieces : [{ text }];
}

/** `a, b, c and 4 more`. */
export function listPhrase(
  texts: readonly string[],
  max: number,
  mark = (text: string): Phrase => [{ text }],
): Phrase {
  const shown = texts.length === max + 1 ? texts : texts.slice(0, max);
  const rest = texts.length - shown.length;
  const listed = shown.flatMap((text, index): Phrase => (index === 0 ? mark(text) : [", ", ...mark(text)]));
  return rest === 0 ? listed : [...listed, ` and ${formatNumber(rest)} more`];
}
