// Errors and warnings about manifests. The YAML reader locates one by offset, and a check locates one by
// field path. Both end up as a Diagnostic, which has a file, a line and a column.

export interface FileLocation {
  /** Relative to the config directory, with forward slashes. */
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends FileLocation {
  severity: "error" | "warning";
  code: string;
  /** What is wrong and what to do. It never quotes a source line, which could hold a pasted token. */
  message: string;
}

/** The keys and list indexes that lead to a field, such as `["spec", "tools", 1, "name"]`. */
export type FieldPath = readonly (string | number)[];

/** An error or warning at a character offset in a file's text. */
export interface OffsetDiagnostic {
  offset: number;
  code: string;
  message: string;
}

/** An error or warning about one field of a manifest. */
export interface FieldDiagnostic {
  severity: Diagnostic["severity"];
  code: string;
  path: FieldPath;
  /** What follows the field's name in the message, such as "has a fragment. Remove it." */
  detail: string;
}

/** A document with its invalid values removed, so that the rest of it can still be checked. */
export type DeepPartial<T> = T extends (infer Item)[]
  ? (DeepPartial<Item> | undefined)[]
  : T extends object
    ? { [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;

export function fieldError(code: string, path: FieldPath, detail: string): FieldDiagnostic {
  return { severity: "error", code, path, detail };
}

export function fieldWarning(code: string, path: FieldPath, detail: string): FieldDiagnostic {
  return { severity: "warning", code, path, detail };
}

/**
 * Whether a message may repeat a map's key. A token pasted by accident can end up as a key, so only keys that
 * look like ordinary words are repeated.
 */
export function isSafeToQuote(key: string): boolean {
  return /^[\w.*-]{1,32}$/.test(key) && !/\d.*\d.*\d|[A-Za-z]{21}/.test(key);
}

/** Formats a path as in `spec.tools[1].name`. A key that could be a token is shown as `(…)`. */
export function fieldName(path: FieldPath): string {
  const steps = path.map((step) =>
    typeof step === "number" ? `[${step}]` : `.${isSafeToQuote(step) ? step : "(…)"}`,
  );
  return path.length === 0 ? "The manifest" : steps.join("").slice(1);
}

/** The whole message: the field's name, and then what is wrong with it. */
export function fieldMessage(diagnostic: FieldDiagnostic): string {
  return `${fieldName(diagnostic.path)} ${diagnostic.detail}`;
}

export function errorsOf(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

/** Formats a diagnostic as `FILE:LINE: MESSAGE`. */
export function formatDiagnostic({ file, line, message }: Diagnostic): string {
  return `${file}:${line}: ${message}`;
}

/**
 * Returns a test for whether a diagnostic is one of these. It ignores lines, which move when a file is
 * edited: its own, and those of other files that its message names.
 */
export function diagnosticMatcher(diagnostics: readonly Diagnostic[]): (diagnostic: Diagnostic) => boolean {
  const identity = ({ file, code, message }: Diagnostic): string =>
    JSON.stringify([file, code, message.replace(/(\.ya?ml):\d+/gi, "$1")]);
  const known = new Set(diagnostics.map(identity));
  return (diagnostic) => known.has(identity(diagnostic));
}
