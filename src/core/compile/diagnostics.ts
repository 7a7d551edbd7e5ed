import type { Diagnostic } from "../manifest/diagnostics.ts";

export function errorsOf(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "error");
}

/** Formats a diagnostic as `FILE:LINE: MESSAGE`. */
export function formatDiagnostic({ file, line, message }: Diagnostic): string {
  return `${file}:${line}: ${message}`;
}

/**
 * Returns a test for whether a diagnostic is one of these. It ignores lines, which move when a file is
 * edited.
 */
export function diagnosticMatcher(diagnostics: readonly Diagnostic[]): (diagnostic: Diagnostic) => boolean {
  const identity = ({ file, code, message }: Diagnostic): string => JSON.stringify([file, code, message]);
  const known = new Set(diagnostics.map(identity));
  return (diagnostic) => known.has(identity(diagnostic));
}
