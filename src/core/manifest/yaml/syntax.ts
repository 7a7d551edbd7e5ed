// The library's own messages can quote the source, and with it a pasted token, so none is passed on.
import { type Document, type ErrorCode, isCollection, isScalar, visit, type YAMLError } from "yaml";
import type { Problem } from "../finding.ts";
import type { Position } from "./source.ts";

const GENERAL =
  "This is not valid YAML. Check the indentation and brackets, and quote text that has any of : { } [ ] , #.";
const STRAY = 'This line is not a "field: value" pair. Remove it, start it with # or add the missing ": ".';

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "This line is indented with a tab. Indent with spaces.",
  BAD_INDENT: "This does not line up with the lines above. Correct the indentation.",
  BAD_ALIAS: "Text that starts with * or & is read as an alias or an anchor. Put it in quotes.",
  BAD_DIRECTIVE: "This % directive is not known. Remove the line.",
  BAD_DQ_ESCAPE: "This backslash starts no known escape. Double it, or use single quotes.",
  BAD_SCALAR_START: "Text cannot start with this character. Put it in quotes.",
  BLOCK_AS_IMPLICIT_KEY:
    'A field starts inside a value. Check the indentation of the next line, and quote text that has ": ".',
  KEY_OVER_1024_CHARS: "This key is longer than YAML's 1,024 characters. Shorten it.",
  MULTILINE_IMPLICIT_KEY: STRAY,
  TAG_RESOLVE_FAILED:
    "This tag is unknown or does not fit its value. Remove it, or quote text that starts with !.",
};

/** One code can cover several mistakes, which only the library's wording tells apart. */
const BY_WORDING: [RegExp, string][] = [
  [/^Implicit map keys/, STRAY],
  [/^Comments must be separated/, "A comment needs a space before its #. Add one."],
];
const UNCLOSED = /^Missing closing|^Flow .* end with a/;

/** Causes that the error's own code does not show, by what the troubled line holds. */
const BY_LINE: [RegExp, string][] = [
  [/[^\S \t]/, "This line has a no-break or other unusual space. Retype it with ordinary spaces."],
  [/^```/, "This is a Markdown code fence. Remove it, and the one that goes with it."],
];

function withCause(problem: Problem, text: string): Problem {
  const end = text.indexOf("\n", problem.offset);
  const line = text.slice(text.lastIndexOf("\n", problem.offset - 1) + 1, end < 0 ? undefined : end);
  return { ...problem, message: BY_LINE.find(([sign]) => sign.test(line))?.[1] ?? problem.message };
}

/** Where each quoted text and bracket starts, by where it ends. Of nested ones, the innermost. */
function startsByEnd(document: Document.Parsed): Map<number, number> {
  const starts = new Map<number, number>();
  visit(document, (_key, node) => {
    if (!isScalar(node) && !isCollection(node)) return;
    const isDelimited = isScalar(node) ? node.type?.startsWith("QUOTE") : node.flow;
    if (isDelimited && node.range) starts.set(node.range[1], node.range[0]);
  });
  return starts;
}

function problemOf({ code, message, pos: [offset] }: YAMLError, starts: Map<number, number>): Problem {
  // The library notices at the end, which may be the end of the file.
  if (UNCLOSED.test(message)) {
    const says = "This quote or bracket is not closed. Close it, and indent any further lines of it.";
    return { offset: starts.get(offset) ?? offset, code: "syntax", message: says };
  }
  const says = BY_CODE[code] ?? BY_WORDING.find(([wording]) => wording.test(message))?.[1] ?? GENERAL;
  return { offset, code: "syntax", message: says };
}

/** One mistake upsets the parser for some lines, so a run of troubled lines is reported once. */
export function syntaxProblems(
  document: Document.Parsed,
  text: string,
  positionOf: (offset: number) => Position,
): Problem[] {
  const errors = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (errors.length === 0) return [];
  const starts = startsByEnd(document);
  const problems: Problem[] = [];
  let lastLine = -1;
  for (const error of errors) {
    const problem = problemOf(error, starts);
    const { line } = positionOf(error.pos[0]);
    const isCause = error.code === "TAB_AS_INDENT" && problems.at(-1)?.message !== problem.message;
    if (line > lastLine + 1) problems.push(problem);
    else if (isCause) problems.splice(-1, 1, problem);
    lastLine = line;
  }
  return problems.map((problem) => withCause(problem, text));
}
