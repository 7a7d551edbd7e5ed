// Splits a file into YAML documents, with limits that bound the time and memory that a hostile file can cost.
import { Composer, type CST, type Document, Lexer, Parser } from "yaml";
import { formatCount } from "../../text/format.ts";
import type { OffsetDiagnostic } from "../diagnostics.ts";
import { FIXED_LIMITS } from "../limits.ts";

/** Twice the depth that a tool's schema may have, and far too little to overflow the call stack. */
export const MAX_YAML_DEPTH = 128;
export const TOO_DEEP = `Values are nested more than ${MAX_YAML_DEPTH} deep here. Flatten them.`;

/**
 * For one document. The yaml package uses hundreds of bytes for a token, and a Review of 8 MiB has under half
 * this many.
 */
const MAX_TOKENS = 3_000_000;
const MAX_ERRORS = 20_000;

type Counts = { tokens: number; documents: number; errors: number };

/**
 * Setting the core schema also overrides a `%YAML 1.1` directive. Merge keys and duplicate keys are left to
 * tree.ts, which handles them in linear time.
 */
const OPTIONS = { schema: "core", merge: false, resolveKnownTags: false, uniqueKeys: false };

function exceededLimit({ tokens, documents }: Counts, parser: Parser): string | undefined {
  // The parser's stack also holds the document and the scalar being read.
  if (parser.stack.length > MAX_YAML_DEPTH + 2) return TOO_DEEP;
  if (tokens > MAX_TOKENS) return `The document has over ${formatCount(MAX_TOKENS, "YAML token")}. Split it.`;
  if (documents > FIXED_LIMITS.objects)
    return `The file has over ${formatCount(FIXED_LIMITS.objects, "document")}. Remove some.`;
  return undefined;
}

function* tokensWithinLimits(text: string, counts: Counts, errors: OffsetDiagnostic[]): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    counts.tokens += 1;
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") counts.errors += 1;
      if (token.type === "document") {
        counts.documents += 1;
        counts.tokens = 0;
      }
      yield token;
    }
    if (counts.errors > MAX_ERRORS) return;
    const message = exceededLimit(counts, parser);
    if (message !== undefined) {
      errors.push({ offset: parser.offset, code: "limit_exceeded", message });
      return;
    }
  }
  yield* parser.end();
}

/**
 * The yaml package creates an Error with a stack trace for each mistake, and has no option to limit their
 * number, so this wraps its private `onError`.
 */
function composerWithinLimits(counts: Counts): Composer {
  const composer = new Composer(OPTIONS);
  const internals = composer as unknown as { onError(...details: unknown[]): void };
  const record = internals.onError;
  internals.onError = (...details) => {
    counts.errors += 1;
    if (counts.errors <= MAX_ERRORS) record(...details);
  };
  return composer;
}

/**
 * Yields one document at a time, so that only one syntax tree is in memory. At a limit it adds to `errors`
 * and stops.
 */
export function* parseDocuments(text: string, errors: OffsetDiagnostic[]): Generator<Document.Parsed> {
  const counts = { tokens: 0, documents: 0, errors: 0 };
  const tokens = tokensWithinLimits(text, counts, errors);
  for (const document of composerWithinLimits(counts).compose(tokens, true, text.length)) {
    // Errors past the limit are not recorded, so a document that shows none may still have some.
    if (counts.errors > MAX_ERRORS) {
      const message = "The file has too many errors to read on. Check that it is YAML.";
      errors.push({ offset: document.range[0], code: "limit_exceeded", message });
      return;
    }
    yield document;
  }
}
