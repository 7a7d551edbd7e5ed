// Decodes a file's bytes into text, and converts offsets in that text to lines and columns.
import type { OffsetDiagnostic } from "../diagnostics.ts";

/** This decoder drops a leading byte-order mark. */
const UTF8 = new TextDecoder("utf-8", { fatal: true });
/**
 * Line ends to replace with a line feed. It also matches the byte-order mark that concatenating two files
 * leaves at the start of a line.
 */
const LINE_END = /(?:\r\n?|\n)\ufeff|\r\n?/g;
/** Control characters below the space, except tab and line feed. */
const CONTROL = /[^\t\n -\uffff]/;

export interface TextPosition {
  line: number;
  column: number;
}

function notUtf8(bytes: Uint8Array): { text: string; error: OffsetDiagnostic } {
  const text = new TextDecoder().decode(bytes);
  const cause = text.includes("\0") ? "looks like UTF-16, or is not text" : "has bytes that are not UTF-8";
  const message = `The file ${cause}. Save it as UTF-8.`;
  return { text, error: { offset: Math.max(0, text.indexOf("\ufffd")), code: "encoding", message } };
}

/**
 * Returns the file's text with every line end as a line feed, and an error if it is not valid UTF-8 or has a
 * control character.
 */
export function decodeText(bytes: Uint8Array): { text: string; error?: OffsetDiagnostic } {
  let text: string;
  try {
    text = UTF8.decode(bytes).replace(LINE_END, "\n");
  } catch {
    return notUtf8(bytes);
  }
  const offset = text.search(CONTROL);
  if (offset < 0) return { text };
  if (text.includes("\0")) return notUtf8(bytes);
  const message = "A control character is written here. Remove it, or escape it inside double quotes.";
  return { text, error: { offset, code: "encoding", message } };
}

/** Returns a function that converts an offset in the text to a line and a column, both counted from 1. */
export function positionLookup(text: string): (offset: number) => TextPosition {
  const starts = [0];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
  return (offset) => {
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}
