import type { Problem } from "../finding.ts";

/** It drops a byte-order mark. */
const UTF8 = new TextDecoder("utf-8", { fatal: true });
/** With the byte-order mark that joining two files leaves at the start of a line. */
const LINE_END = /(?:\r\n?|\n)\ufeff|\r\n?/g;
/** Control characters below the space, but for tab and line feed. */
const CONTROL = /[^\t\n -\uffff]/;

export interface Position {
  line: number;
  column: number;
}

function notUtf8(bytes: Uint8Array): { text: string; problem: Problem } {
  const text = new TextDecoder().decode(bytes);
  const cause = text.includes("\0") ? "looks like UTF-16, or is not text" : "has bytes that are not UTF-8";
  const message = `The file ${cause}. Save it as UTF-8.`;
  return { text, problem: { offset: Math.max(0, text.indexOf("\ufffd")), code: "encoding", message } };
}

/** The file's text with line feeds for line ends, and the reason if it cannot be YAML. */
export function decodeSource(bytes: Uint8Array): { text: string; problem?: Problem } {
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
  return { text, problem: { offset, code: "encoding", message } };
}

/** Turns offsets of the text into lines and columns, both from 1. */
export function positionsIn(text: string): (offset: number) => Position {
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
