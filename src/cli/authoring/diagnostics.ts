// Prints diagnostics: for a terminal, and as annotations for GitHub Actions.
import { join, relative, sep } from "node:path";
import type { Colors } from "picocolors/types.js";
import type { Diagnostic } from "../../core/manifest/diagnostics.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";

function diagnosticLine({ file, line, column, message }: Diagnostic, severity: string): string {
  return `${escapeLine(file)}:${line}:${column}  ${severity}  ${escapeLine(message)}`;
}

export function diagnosticLines(diagnostics: readonly Diagnostic[], colors: Colors): string[] {
  const labels = { error: colors.red("error"), warning: colors.yellow("warning") };
  return diagnostics.map((diagnostic) => diagnosticLine(diagnostic, labels[diagnostic.severity]));
}

/** Prints the diagnostics on stderr, without colour. */
export function noteDiagnostics(cli: Cli, diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) cli.note(diagnosticLine(diagnostic, diagnostic.severity));
}

function escapeAnnotationText(text: string): string {
  return escapeLine(text).replaceAll("%", "%25");
}

function escapeAnnotationProperty(text: string): string {
  return escapeAnnotationText(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
}

/** GitHub Actions workflow commands. They attach to a file by its path from the working directory. */
export function annotationLines(cli: Cli, diagnostics: readonly Diagnostic[]): string[] {
  const folder = relative(cli.host.cwd, cli.dir);
  return diagnostics.map(({ severity, code, file, line, column, message }) => {
    const path = escapeAnnotationProperty(join(folder, file).replaceAll(sep, "/"));
    return `::${severity} file=${path},line=${line},col=${column},title=${code}::${escapeAnnotationText(message)}`;
  });
}
