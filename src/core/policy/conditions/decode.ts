// An upstream may decode or fold text before it uses it. These functions let a rule check what it would end up
// with.
import type { Caller } from "../snapshot.ts";
import { variableValue } from "../variables.ts";

const ESCAPES = /(?:%[0-9a-f]{2})+|%u([0-9a-f]{4})/gi;
const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_ASCII = /^[ -$&-~]*$/;
const MAX_ENCODING_LAYERS = 8;

function decodeEscapes(escapes: string, codeUnit: string | undefined): string {
  return codeUnit === undefined
    ? decodeURIComponent(escapes)
    : String.fromCharCode(Number.parseInt(codeUnit, 16));
}

/**
 * Decodes the text as far as any upstream might: undoes percent-escapes, folds look-alikes by NFKC and drops
 * invisible characters, until nothing changes. Returns undefined if the result is uncertain: the escapes are not
 * UTF-8 (lax decoders read `%c0%ae` as a dot), or there are too many layers of them.
 */
export function decodeFully(text: string): string | undefined {
  if (PLAIN_ASCII.test(text)) return text;
  let current = text;
  try {
    for (let layer = 0; layer <= MAX_ENCODING_LAYERS; layer++) {
      const next = current.replace(IGNORABLE, "").normalize("NFKC").replace(ESCAPES, decodeEscapes);
      if (next === current) return current;
      current = next;
    }
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
  }
  return undefined;
}

/** Goes through upper case first, so that `ſ` and `ı` fold to `s` and `i`. */
export function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

/**
 * A variable's value for use in a glob or a path, where it must stand for a single name. Returns undefined if an
 * upstream could read it as anything else: it has a separator or `..`, is only dots and spaces, or changes when
 * decoded.
 */
export function variableAsName(variable: string, caller: Caller): string | undefined {
  const value = variableValue(variable, caller);
  if (value === undefined || /[/\\?#]|\.\.|^[.\s]*$/.test(value)) return undefined;
  return decodeFully(value) === value ? value : undefined;
}
