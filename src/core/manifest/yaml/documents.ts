import { Composer, type CST, type Document, Lexer, Parser } from "yaml";
import { count } from "../../text/count.ts";
import type { Problem } from "../finding.ts";
import { FIXED_LIMITS } from "../limits.ts";

/** Twice what a tool's schema may have, and far from the end of the stack. */
export const MOST_DEPTH = 128;
export const TOO_DEEP = `Values are nested more than ${MOST_DEPTH} deep here. Flatten them.`;

/** In one document. A token costs the library hundreds of bytes, and a Review of 8 MiB has under half this. */
const MOST_TOKENS = 3_000_000;
const MOST_ERRORS = 20_000;

type Tally = { tokens: number; documents: number; errors: number };

/** The core schema also overrules `%YAML 1.1`. Merges and duplicates are tree.ts's, in linear time. */
const OPTIONS = { schema: "core", merge: false, resolveKnownTags: false, uniqueKeys: false };

function exceeded({ tokens, documents }: Tally, parser: Parser): string | undefined {
  // The parser's stack also holds the document and the scalar being read.
  if (parser.stack.length > MOST_DEPTH + 2) return TOO_DEEP;
  if (tokens > MOST_TOKENS) return `The document has over ${count(MOST_TOKENS, "YAML token")}. Split it.`;
  if (documents > FIXED_LIMITS.objects)
    return `The file has over ${count(FIXED_LIMITS.objects, "document")}. Remove some.`;
  return undefined;
}

function* tokensWithinLimits(text: string, tally: Tally, problems: Problem[]): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    tally.tokens += 1;
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") tally.errors += 1;
      if (token.type === "document") {
        tally.documents += 1;
        tally.tokens = 0;
      }
      yield token;
    }
    if (tally.errors > MOST_ERRORS) return;
    const message = exceeded(tally, parser);
    if (message !== undefined) {
      problems.push({ offset: parser.offset, code: "limit_exceeded", message });
      return;
    }
  }
  yield* parser.end();
}

/** The library makes an Error, stack and all, for each mistake, and has no option to stop at some number. */
function composerWithinLimits(tally: Tally): Composer {
  const composer = new Composer(OPTIONS);
  const internals = composer as unknown as { onError(...details: unknown[]): void };
  const record = internals.onError;
  internals.onError = (...details) => {
    tally.errors += 1;
    if (tally.errors <= MOST_ERRORS) record(...details);
  };
  return composer;
}

/** The documents one at a time, so that only one syntax tree is alive. At a limit it stops, with a problem. */
export function* documentsOf(text: string, problems: Problem[]): Generator<Document.Parsed> {
  const tally = { tokens: 0, documents: 0, errors: 0 };
  const tokens = tokensWithinLimits(text, tally, problems);
  for (const document of composerWithinLimits(tally).compose(tokens, true, text.length)) {
    // Past the limit, a document with no recorded error may still have some.
    if (tally.errors > MOST_ERRORS) {
      const message = "The file has too many errors to read on. Check that it is YAML.";
      problems.push({ offset: document.range[0], code: "limit_exceeded", message });
      return;
    }
    yield document;
  }
}
