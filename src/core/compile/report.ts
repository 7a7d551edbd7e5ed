import type { Diagnostic, FieldPath } from "../manifest/diagnostics.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { escapeLine } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";

/** How many names one compile may compare for suggestions. After that, errors come without "Did you mean". */
const SUGGESTION_BUDGET = 500_000;

export interface ObjectError {
  diagnostic: Diagnostic;
  object: ParsedManifest;
  /** It fails `validate`, but it only takes access away, so the controller applies the commit all the same. */
  tolerated: boolean;
}

/** Collects the diagnostics of one compile, each located at a field of an object. */
export interface DiagnosticReport {
  diagnostics: Diagnostic[];
  /** The errors that were reported here, without those that it began with. */
  objectErrors: ObjectError[];
  error(object: ParsedManifest, path: FieldPath, code: string, message: string): void;
  toleratedError(object: ParsedManifest, path: FieldPath, code: string, message: string): void;
  warning(object: ParsedManifest, path: FieldPath, code: string, message: string): void;
  /** Returns ` Did you mean "x"?`, or an empty string. */
  suggest(typed: string, candidates: () => Iterable<string>): string;
}

export function createDiagnosticReport(diagnostics: Diagnostic[]): DiagnosticReport {
  let compared = 0;
  const objectErrors: ObjectError[] = [];
  const add =
    (severity: Diagnostic["severity"], tolerated = false): DiagnosticReport["error"] =>
    (object, path, code, message) => {
      const diagnostic = { severity, code, ...object.locate(path), message };
      diagnostics.push(diagnostic);
      if (severity === "error") objectErrors.push({ diagnostic, object, tolerated });
    };
  return {
    diagnostics,
    objectErrors,
    error: add("error"),
    toleratedError: add("error", true),
    warning: add("warning"),
    suggest(typed, candidates) {
      if (compared >= SUGGESTION_BUDGET) return "";
      const names = [...candidates()];
      compared += names.length;
      return didYouMean(typed, names);
    },
  };
}

export function fileAndLine({ file, line }: ParsedManifest): string {
  return `${escapeLine(file)}:${line}`;
}
