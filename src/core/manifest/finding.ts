import type { Diagnostic } from "./parsed.ts";

export type Path = readonly (string | number)[];

/** A mistake at an offset of a file's text. */
export interface Problem {
  offset: number;
  code: string;
  message: string;
}

/** A mistake in a field. `says` follows the field's name: "spec.url" "has a fragment. Remove it." */
export interface Finding {
  severity: Diagnostic["severity"];
  code: string;
  path: Path;
  says: string;
}

/** What is left of a document once its ill-formed values are taken out, so that the rest is still checked. */
export type Draft<T> = T extends (infer Item)[]
  ? (Draft<Item> | undefined)[]
  : T extends object
    ? { [Key in keyof T]?: Draft<T[Key]> }
    : T;

export function error(code: string, path: Path, says: string): Finding {
  return { severity: "error", code, path, says };
}

export function warning(code: string, path: Path, says: string): Finding {
  return { severity: "warning", code, path, says };
}

/** A pasted token can end up as a key, so a message repeats only keys that read like words. */
export function isWord(key: string): boolean {
  return /^[\w.*-]{1,32}$/.test(key) && !/\d.*\d.*\d|[A-Za-z]{21}/.test(key);
}

/** `spec.tools[1].name`. */
export function fieldName(path: Path): string {
  const steps = path.map((step) =>
    typeof step === "number" ? `[${step}]` : `.${isWord(step) ? step : "(…)"}`,
  );
  return path.length === 0 ? "The manifest" : steps.join("").slice(1);
}

/** `a, b or c`. */
export function choices(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}
