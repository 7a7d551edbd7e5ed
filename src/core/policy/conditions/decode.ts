import type { Caller } from "../snapshot.ts";
import { variableValue } from "../variables.ts";

const ESCAPES = /(?:%[0-9a-f]{2})+|%u([0-9a-f]{4})/gi;
const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_ASCII = /^[ -$&-~]*$/;
const MOST_LAYERS = 8;

function unescaped(escapes: string, codeUnit: string | undefined): string {
  return codeUnit === undefined
    ? decodeURIComponent(escapes)
    : String.fromCharCode(Number.parseInt(codeUnit, 16));
}

/**
 * The most that an upstream could make of the text: percent-escapes undone, look-alikes folded by NFKC and
 * invisible characters dropped, until nothing changes. Nothing if that cannot be told: escapes that are
 * not UTF-8 (lax decoders read `%c0%ae` as a dot), or too many layers.
 */
export function fullyDecoded(text: string): string | undefined {
  if (PLAIN_ASCII.test(text)) return text;
  let current = text;
  try {
    for (let layer = 0; layer <= MOST_LAYERS; layer++) {
      const next = current.replace(IGNORABLE, "").normalize("NFKC").replace(ESCAPES, unescaped);
      if (next === current) return current;
      current = next;
    }
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
  }
  return undefined;
}

/** By way of upper case, so that `ſ` and `ı` meet `s` and `i`. */
export function caseFolded(text: string): string {
  return text.toUpperCase().toLowerCase();
}

/** A variable for a glob or a path, where it stands for one name: no upstream may read it as another. */
export function nameValue(variable: string, caller: Caller): string | undefined {
  const value = variableValue(variable, caller);
  if (value === undefined || /[/\\?#]|\.\.|^[.\s]*$/.test(value)) return undefined;
  return fullyDecoded(value) === value ? value : undefined;
}
