// Parses a client's settings file. It may hold secrets, so an error gives a position and never quotes the text.
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { Fault } from "../fault.ts";
import { type JsonObject, objectOrEmpty } from "../json.ts";
import { decodeText, positionLookup, type TextPosition } from "../manifest/yaml/decode.ts";
import { quoted } from "../text/escape.ts";

export function invalidSettings(file: string, problem: string, hint: string): Fault {
  return new Fault("invalid_settings", `${quoted(file)} ${problem}`, hint);
}

function syntaxFault(file: string, format: string, { line, column }: TextPosition, cause = ""): Fault {
  const problem = `is not valid ${format} at line ${line}, column ${column}${cause}.`;
  return invalidSettings(file, problem, "Correct that, and run this again.");
}

function parseJsonWithComments(file: string, text: string): unknown {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first === undefined) return tree && getNodeValue(tree);
  // The library names an error in one word, such as CommaExpected.
  const cause = printParseErrorCode(first.error).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  throw syntaxFault(file, "JSON", positionLookup(text)(first.offset), `:${cause}`);
}

/** Reads JSON with comments and trailing commas, or TOML. Without a telling extension, the first character decides. */
export function parseSettings(file: string, bytes: Uint8Array): JsonObject {
  const { text, error } = decodeText(bytes);
  if (error !== undefined) {
    const { line } = positionLookup(text)(error.offset);
    throw invalidSettings(file, `cannot be read at line ${line}.`, error.message);
  }
  const isJson = /\.jsonc?$/i.test(file) || (!/\.toml$/i.test(file) && /^\s*[{/]/.test(text));
  try {
    return objectOrEmpty(
      isJson ? parseJsonWithComments(file, text) : parseToml(text, { integersAsBigInt: "asNeeded" }),
    );
  } catch (cause) {
    if (cause instanceof TomlError) throw syntaxFault(file, "TOML", cause);
    if (cause instanceof RangeError)
      throw invalidSettings(file, "is nested too deeply.", "Check that it is the right file.");
    throw cause;
  }
}
