// Tells the errors that an edit must answer for from those that are somebody else's. A stale pin or a team's broken
// folder does not stop the controller, so it must not stop another person's edit.
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { type Diagnostic, diagnosticMatcher, errorsOf } from "../../core/manifest/diagnostics.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import { writtenObjects } from "./objects.ts";

/** The errors that only take access away, such as a tool's stale pin. */
export function toleratedErrors({ objectErrors }: CompiledConfig): Diagnostic[] {
  return objectErrors.filter(({ tolerated }) => tolerated).map(({ diagnostic }) => diagnostic);
}

/** The files whose errors stop a team's folder, named as in diagnostics. */
export function brokenTeamFiles(config: CompiledConfig): Set<string> {
  const tolerated = new Set(toleratedErrors(config));
  const errors = errorsOf(config.diagnostics).filter((error) => !tolerated.has(error));
  return new Set(errors.map(({ file }) => file).filter((file) => config.teams.folderOf(file) !== undefined));
}

function notAmong(errors: readonly Diagnostic[], known: readonly Diagnostic[]): Diagnostic[] {
  const isKnown = diagnosticMatcher(known);
  return errorsOf(errors).filter((error) => !isKnown(error));
}

/**
 * The errors that an edit adds, less those in a team's file that was broken already, unless that is one of `ownFiles`.
 * No Test runs beside a broken file, so both sides are also compiled without those.
 */
export function addedErrors(
  before: CompiledConfig,
  after: CompiledConfig,
  ownFiles: readonly string[] = [],
): Diagnostic[] {
  const broken = brokenTeamFiles(before);
  for (const file of ownFiles) broken.delete(escapeLine(file));
  const added = notAmong(after.diagnostics, before.diagnostics).filter(({ file }) => !broken.has(file));
  if (added.length > 0 || broken.size === 0) return added;
  const withoutBroken = ({ files, profile }: CompiledConfig): Diagnostic[] =>
    compile(
      files.filter(({ file }) => !broken.has(escapeLine(file))),
      profile,
    ).diagnostics;
  return notAmong(withoutBroken(after), withoutBroken(before));
}

/**
 * A sentence for each Boundary with a ceiling for a tool that the edit takes out of its Review, or for a Review that it
 * removes. `quote` makes a tool's name safe to show.
 */
export function outdatedCeilings(
  before: CompiledConfig,
  after: CompiledConfig,
  quote: (tool: string) => string = quoted,
): string[] {
  const reviewedTools = (config: CompiledConfig): Map<string, object> =>
    new Map(
      writtenObjects(config, "Review").map(({ manifest }) => [manifest.metadata.name, manifest.spec.tools]),
    );
  const [had, has] = [reviewedTools(before), reviewedTools(after)];
  return after.teams.boundaries.flatMap(({ manifest: { metadata, spec } }) => {
    const gone = spec.ceilings.flatMap(({ review, tools }) =>
      tools
        .filter(
          ({ name }) =>
            Object.hasOwn(had.get(review) ?? {}, name) && !Object.hasOwn(has.get(review) ?? {}, name),
        )
        .map(({ name }) => quote(name)),
    );
    if (gone.length === 0) return [];
    return `The Boundary ${metadata.name} has a ceiling for ${truncatedList([...new Set(gone)], 10)}, which this takes out of review. toolgrant never edits a Boundary: its owners must update that ceiling.`;
  });
}
