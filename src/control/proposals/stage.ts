// Applies a proposal's changes to its base in memory. Unlike a command, a proposal must leave everything
// valid.
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { Fault } from "../../core/fault.ts";
import { errorsOf, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { Kind } from "../../core/manifest/manifest.ts";
import { IGNORE_FILE } from "../../core/manifest/selection.ts";
import { quoted } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { compileWith, editManifests, type ManifestChange } from "../authoring/editor.ts";
import { type DeclaredOfKind, findWrittenObject, writtenNames } from "../authoring/objects.ts";
import type { ProposalBase } from "../control.ts";

const MAX_ERRORS_SHOWN = 10;

/**
 * Returns the object as it is written. If it is missing, errors that may hide it are reported before its
 * absence.
 */
export function requireWrittenObject<K extends Kind>(
  config: CompiledConfig,
  kind: K,
  name: string,
): DeclaredOfKind<K> {
  const found = findWrittenObject(config, kind, name);
  if (found) return found;
  assertValid(config, "The configuration already has");
  throw new Fault(
    "not_found",
    `The configuration has no ${kind} ${quoted(name)}.${didYouMean(name, writtenNames(config, kind))}`,
    "If it has been proposed, merge that first.",
  );
}

/** `lead` is the start of a sentence that ends with the number of errors. */
function assertValid({ valid, diagnostics }: CompiledConfig, lead: string): void {
  if (valid) return;
  const errors = errorsOf(diagnostics);
  const lines = [
    `${lead} ${formatCount(errors.length, "error")}.`,
    ...errors.slice(0, MAX_ERRORS_SHOWN).map(formatDiagnostic),
  ];
  throw new Fault(
    "invalid_config",
    lines.join("\n"),
    "Nothing was proposed. Change the request, or those files in git.",
  );
}

function ignoredFileFault(file: string): Fault {
  return new Fault("cannot_write", `${quoted(file)} would not be read.`, `Check ${IGNORE_FILE}.`);
}

/**
 * Returns the new text of each changed file ("" to delete it) and the resulting configuration, or throws if
 * that is invalid.
 */
export async function stageProposal(
  base: ProposalBase,
  config: CompiledConfig,
  changes: ManifestChange[],
): Promise<{ texts: Map<string, string>; after: CompiledConfig }> {
  const texts = await editManifests(config, changes, { readFile: base.readFile, ignoredFileFault });
  const after = compileWith(config, texts);
  assertValid(
    after,
    config.valid ? "The change would leave" : "The configuration is already invalid, and would have",
  );
  return { texts, after };
}
