import { Composer, type CST, type Document, Lexer, Parser } from "yaml";
import { count } from "../../text/count.ts";
import type { Problem } from "../finding.ts";

/** Twice what a tool's schema may have, and far from the end of the stack. */
export const MOST_DEPTH = 128;
export const TOO_DEEP = `Values are nested more than ${MOST_DEPTH} deep here. Flatten them.`;

/** A token costs the library hundreds of bytes. A Review of the largest size has about two million. */
const MOST_TOKENS = 3_000_000;
const MOST_STRAY_TOKENS = 10_000;

/** The core schema also overrules `%YAML 1.1`. Merges and duplicates are tree.ts's, in linear time. */
const OPTIONS = { schema: "core", merge: false, resolveKnownTags: false, uniqueKeys: false };

function* tokensWithinLimits(text: string, problems: Problem[]): Generator<CST.Token> {
  const parser = new Parser();
  let tokens = 0;
  let strays = 0;
  const exceeded = (): string | undefined => {
    // The parser's stack also holds the document and the scalar being read.
    if (parser.stack.length > MOST_DEPTH + 2) return TOO_DEEP;
    if (tokens > MOST_TOKENS) return `The document has over ${count(MOST_TOKENS, "YAML token")}. Split it.`;
    if (strays > MOST_STRAY_TOKENS) return "The file has too many errors to read on. Check that it is YAML.";
    return undefined;
  };
  for (const lexeme of new Lexer().lex(text)) {
    tokens += 1;
    for (const token of parser.next(lexeme)) {
      if (token.type === "document") tokens = 0;
      if (token.type === "error") strays += 1;
      yield token;
    }
    const message = exceeded();
    if (message !== undefined) {
      problems.push({ offset: parser.offset, code: "limit_exceeded", message });
      return;
    }
  }
  yield* parser.end();
}

/** The documents one at a time, so that only one syntax tree is alive. At a limit it stops, with a problem. */
export function documentsOf(text: string, problems: Problem[]): Iterable<Document.Parsed> {
  return new Composer(OPTIONS).compose(tokensWithinLimits(text, problems), true, text.length);
}
