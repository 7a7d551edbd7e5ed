// The library's own messages can quote the source, and with it a pasted token, so none is passed on.
import type { ErrorCode, YAMLError } from "yaml";
import type { Problem } from "../finding.ts";
import type { Position } from "./source.ts";

const GENERAL =
  "This is not valid YAML. Check the indentation and brackets, and quote text that has any of : { } [ ] , #.";
const STRAY = 'This line is not a "field: value" pair. Remove it, start it with # or add the missing ": ".';

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "This line is indented with a tab. Indent with spaces.",
  BAD_INDENT:
    "This does not line up with the lines above. Check the indentation, and that every [ and { is closed.",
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

/** MISSING_CHAR covers several mistakes, which only the library's wording tells apart. */
const BY_WORDING: [string, string][] = [
  ["Missing closing", "A quote is still open here. Close it on the line where it starts."],
  ["Implicit map keys", STRAY],
  ["Comments must be separated", "A comment needs a space before its #. Add one."],
];

function describe({ code, message }: YAMLError): string {
  return BY_CODE[code] ?? BY_WORDING.find(([start]) => message.startsWith(start))?.[1] ?? GENERAL;
}

/** One mistake upsets the parser for some lines, so a run of troubled lines is reported once. */
export function syntaxProblems(errors: YAMLError[], positionOf: (offset: number) => Position): Problem[] {
  const problems: Problem[] = [];
  let lastLine = -1;
  for (const error of errors.toSorted((a, b) => a.pos[0] - b.pos[0])) {
    const problem = { offset: error.pos[0], code: "syntax", message: describe(error) };
    const { line } = positionOf(problem.offset);
    if (line > lastLine + 1) problems.push(problem);
    else if (error.code === "TAB_AS_INDENT" && problems.at(-1)?.message !== problem.message)
      problems.splice(-1, 1, problem);
    lastLine = line;
  }
  return problems;
}
