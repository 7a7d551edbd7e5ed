// Rewords the yaml package's syntax errors. Its own messages are never shown, because they can quote the
// source, and with it a pasted token.
import { type Document, type ErrorCode, isCollection, isScalar, visit, type YAMLError } from "yaml";
import type { OffsetDiagnostic } from "../diagnostics.ts";
import type { TextPosition } from "./decode.ts";

const GENERAL_MESSAGE =
  "This is not valid YAML. Check the indentation and brackets, and quote text that has any of : { } [ ] , #.";
const STRAY_LINE_MESSAGE =
  'This line is not a "field: value" pair. Remove it, start it with # or add the missing ": ".';

const MESSAGE_BY_CODE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "This line is indented with a tab. Indent with spaces.",
  BAD_INDENT: "This does not line up with the lines above. Correct the indentation.",
  BAD_ALIAS: "Text that starts with * or & is read as an alias or an anchor. Put it in quotes.",
  BAD_DIRECTIVE: "This % directive is not known. Remove the line.",
  BAD_DQ_ESCAPE: "This backslash starts no known escape. Double it, or use single quotes.",
  BAD_SCALAR_START: "Text cannot start with this character. Put it in quotes.",
  BLOCK_AS_IMPLICIT_KEY:
    'A field starts inside a value. Check the indentation of the next line, and quote text that has ": ".',
  KEY_OVER_1024_CHARS: "This key is longer than YAML's 1,024 characters. Shorten it.",
  MULTILINE_IMPLICIT_KEY: STRAY_LINE_MESSAGE,
  TAG_RESOLVE_FAILED:
    "This tag is unknown or does not fit its value. Remove it, or quote text that starts with !.",
};

/** One error code can cover several mistakes, which only the yaml package's message tells apart. */
const MESSAGE_BY_WORDING: [RegExp, string][] = [
  [/^Implicit map keys/, STRAY_LINE_MESSAGE],
  [/^Comments must be separated/, "A comment needs a space before its #. Add one."],
];
const UNCLOSED = /^Missing closing|^Flow .* end with a/;

/** Causes that the error code does not reveal, recognised by the text of the line with the error. */
const MESSAGE_BY_LINE: [RegExp, string][] = [
  [/[^\S \t]/, "This line has a no-break or other unusual space. Retype it with ordinary spaces."],
  [/^```/, "This is a Markdown code fence. Remove it, and the one that goes with it."],
];

function withCause(diagnostic: OffsetDiagnostic, text: string): OffsetDiagnostic {
  const end = text.indexOf("\n", diagnostic.offset);
  const line = text.slice(text.lastIndexOf("\n", diagnostic.offset - 1) + 1, end < 0 ? undefined : end);
  return {
    ...diagnostic,
    message: MESSAGE_BY_LINE.find(([pattern]) => pattern.test(line))?.[1] ?? diagnostic.message,
  };
}

/**
 * Maps the end offset of each quoted text and bracket to its start. If nested ones end together, the
 * innermost wins.
 */
function startsByEnd(document: Document.Parsed): Map<number, number> {
  const starts = new Map<number, number>();
  visit(document, (_key, node) => {
    if (!isScalar(node) && !isCollection(node)) return;
    const isDelimited = isScalar(node) ? node.type?.startsWith("QUOTE") : node.flow;
    if (isDelimited && node.range) starts.set(node.range[1], node.range[0]);
  });
  return starts;
}

function reword({ code, message, pos: [offset] }: YAMLError, starts: Map<number, number>): OffsetDiagnostic {
  // The yaml package reports this where the value ends, which may be the end of the file. Point to its start.
  if (UNCLOSED.test(message)) {
    const reworded = "This quote or bracket is not closed. Close it, and indent any further lines of it.";
    return { offset: starts.get(offset) ?? offset, code: "syntax", message: reworded };
  }
  const reworded =
    MESSAGE_BY_CODE[code] ??
    MESSAGE_BY_WORDING.find(([wording]) => wording.test(message))?.[1] ??
    GENERAL_MESSAGE;
  return { offset, code: "syntax", message: reworded };
}

/** One mistake confuses the parser for several lines, so errors on consecutive lines are reported as one. */
export function syntaxErrors(
  document: Document.Parsed,
  text: string,
  positionOf: (offset: number) => TextPosition,
): OffsetDiagnostic[] {
  const errors = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (errors.length === 0) return [];
  const starts = startsByEnd(document);
  const reported: OffsetDiagnostic[] = [];
  let lastLine = -1;
  for (const error of errors) {
    const diagnostic = reword(error, starts);
    const { line } = positionOf(error.pos[0]);
    const isCause = error.code === "TAB_AS_INDENT" && reported.at(-1)?.message !== diagnostic.message;
    if (line > lastLine + 1) reported.push(diagnostic);
    else if (isCause) reported.splice(-1, 1, diagnostic);
    lastLine = line;
  }
  return reported.map((diagnostic) => withCause(diagnostic, text));
}
