// An upstream may decode or fold text before it uses it. These functions let a rule check what it would end up
// with.
import type { Caller } from "../snapshot.ts";
import { variableValue } from "../variables.ts";

const ESCAPES = /(?:%[0-9a-f]{2})+|%u([0-9a-f]{4})/gi;
const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_ASCII = /^[ -$&-~]*$/;
/**
 * A separator or `..`; what ends a name in a URL, or starts an NTFS stream type; an end that a server would trim;
 * or a Windows short name. A plain `:` is allowed, since the subjects of an Issuer have one.
 */
const NOT_ONE_NAME = /[/\\]|\.\.|[?#;]|:\$|^[\s"'\p{Cc}]|[.\s"'\p{Cc}]$|^[^.]{0,6}~\d+(\.[^.]{1,3})?$|^$/u;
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

/**
 * Gives the same text for any two that some language or file system takes as equal but for case. Going through both
 * cases folds `ſ`, `ı` and `ẞ`. That leaves the dot of `İ`, which many drop, and a sigma that depends on its place.
 */
export function foldCase(text: string): string {
  if (PLAIN_ASCII.test(text)) return text.toLowerCase();
  return text
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replace(/i\u0307+/g, "i")
    .replaceAll("ς", "σ");
}

/**
 * A variable's value for use in a glob or a path, where it must stand for a single name. Returns undefined if an
 * upstream could read it as another name.
 */
export function variableAsName(variable: string, caller: Caller): string | undefined {
  const value = variableValue(variable, caller);
  if (value === undefined || NOT_ONE_NAME.test(value)) return undefined;
  return decodeFully(value) === value ? value : undefined;
}
