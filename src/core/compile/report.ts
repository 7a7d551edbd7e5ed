import type { Diagnostic, FieldPath } from "../manifest/diagnostics.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { escapeLine } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";

/** How many names one compile may compare for suggestions. After that, errors come without "Did you mean". */
const SUGGESTION_BUDGET = 500_000;

/** Collects the diagnostics of one compile, each located at a field of an object. */
export interface DiagnosticReport {
  diagnostics: Diagnostic[];
  error(object: ParsedManifest, path: FieldPath, code: string, message: string): void;
  warning(object: ParsedManifest, path: FieldPath, code: string, message: string): void;
  /** Returns ` Did you mean "x"?`, or an empty string. */
  suggest(typed: string, candidates: () => Iterable<string>): string;
}

export function createDiagnosticReport(diagnostics: Diagnostic[]): DiagnosticReport {
  let compared = 0;
  const add =
    (severity: Diagnostic["severity"]): DiagnosticReport["error"] =>
    (object, path, code, message) => {
      diagnostics.push({ severity, code, ...object.locate(path), message });
    };
  return {
    diagnostics,
    error: add("error"),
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
