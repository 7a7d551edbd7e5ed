// Applies a proposal's changes to its base in memory. A proposal may add no error, and may leave none for which the
// controller would apply nothing.
import { fatalErrors } from "../../core/compile/applicable.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { Fault } from "../../core/fault.ts";
import { type Diagnostic, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { Kind } from "../../core/manifest/manifest.ts";
import { IGNORE_FILE } from "../../core/manifest/selection.ts";
import { quoted } from "../../core/text/escape.ts";
import { formatCount } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { compileWith, editManifests, fileForNew, type ManifestChange } from "../authoring/editor.ts";
import { addedErrors, outdatedCeilings } from "../authoring/errors.ts";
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
  assertNoErrors(fatalErrors(config), "The configuration already has");
  throw new Fault(
    "not_found",
    `The configuration has no ${kind} ${quoted(name)}.${didYouMean(name, writtenNames(config, kind))}`,
    "If it has been proposed, merge that first.",
  );
}

/** `lead` is the start of a sentence that ends with the number of errors. */
function assertNoErrors(errors: readonly Diagnostic[], lead: string, advice: readonly string[] = []): void {
  if (errors.length === 0) return;
  const lines = [
    `${lead} ${formatCount(errors.length, "error")}.`,
    ...errors.slice(0, MAX_ERRORS_SHOWN).map(formatDiagnostic),
    ...advice.slice(0, MAX_ERRORS_SHOWN),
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
 * that has errors to answer for.
 */
export async function stageProposal(
  base: ProposalBase,
  config: CompiledConfig,
  changes: ManifestChange[],
): Promise<{ texts: Map<string, string>; after: CompiledConfig }> {
  const texts = await editManifests(config, changes, { readFile: base.readFile, ignoredFileFault });
  const after = compileWith(config, texts);
  if (fatalErrors(config).length > 0)
    assertNoErrors(fatalErrors(after), "The configuration is already invalid, and would have");
  const ownFiles = changes.flatMap((change) => ("before" in change ? [] : fileForNew(change)));
  assertNoErrors(
    addedErrors(config, after, ownFiles),
    "The change would leave",
    outdatedCeilings(config, after),
  );
  return { texts, after };
}
