import { checkCeilings } from "../compile/ceilings.ts";
import type { CompiledConfig } from "../compile/compile.ts";
import { createLiveLocator } from "../compile/deletions.ts";
import { createDiagnosticReport } from "../compile/report.ts";
import { indexTeams } from "../compile/teams.ts";
import { type Manifest, type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import { asParsed } from "../manifest/parsed-file.ts";
import { holdTarget } from "../policy/holds.ts";
import { guardedRemovals, tripsPruneGuard } from "./changes.ts";

/**
 * The holds to place when a commit is invalid and cannot be applied. They stop what the commit deletes, disables or
 * puts beyond a ceiling, so that a mistake elsewhere in it does not keep that access alive. Deletions are not held if
 * they trip the prune guard.
 */
export function holdsForInvalidCommit(compiled: CompiledConfig, live: readonly ManifestRecord[]): string[] {
  const { files, teams } = compiled;
  const locate = createLiveLocator(files, teams);
  const deleted = live.filter((record) => locate(record) === undefined);
  const remaining = live.flatMap((record) => {
    const file = locate(record);
    return file === undefined ? [] : { ...record, file };
  });

  // A Connector in a team's folder is that team's mistake, and switches nothing off.
  const central = files.filter(({ file }) => teams.folderOf(file) === undefined);
  const declared = central.flatMap(({ objects }) => objects.map(({ manifest }) => manifest));
  const off = new Set([
    ...declared.filter((one) => one.kind === "Connector" && !one.spec.enabled).map(manifestKey),
    ...central.flatMap(({ switchedOff = [] }) => switchedOff),
  ]);
  const disabled = live.filter(({ manifest }) => off.has(manifestKey(manifest)));

  // A Project cannot be held, but its Grants can.
  const gone = new Set(deleted.map(({ manifest }) => manifestKey(manifest)));
  const orphaned = live.filter(
    ({ manifest }) => manifest.kind === "Grant" && gone.has(`Project/${manifest.spec.to.project}`),
  );

  const guarded = guardedRemovals(
    deleted.map(({ file }) => file),
    [...compiled.objects, ...remaining.filter(({ manifest }) => manifest.kind !== "Boundary")],
  );
  const stopped = [
    ...disabled,
    ...beyondCeilings(remaining, compiled),
    ...(tripsPruneGuard(guarded, live.length) ? [] : [...deleted, ...orphaned]),
  ];
  return [...new Set(stopped.flatMap(({ manifest }) => holdTargetFor(manifest) ?? []))].sort();
}

/** A Boundary with an error of its own is left out: a mistyped tool in a ceiling would stop the real one. */
function beyondCeilings(
  live: readonly ManifestRecord[],
  { teams, objectErrors, policy }: CompiledConfig,
): ManifestRecord[] {
  const faulty = new Set(objectErrors.map(({ object }) => object.digest));
  const sound = indexTeams(teams.boundaries.filter(({ digest }) => !faulty.has(digest)));
  const grants = live.flatMap(({ manifest, ...place }) =>
    manifest.kind === "Grant" ? asParsed({ ...place, manifest }) : [],
  );
  const report = createDiagnosticReport([]);
  checkCeilings(grants, sound, policy, report);
  return report.objectErrors.map(({ object }) => object);
}

function holdTargetFor(manifest: Manifest): string | undefined {
  if (manifest.kind === "Grant") return holdTarget.grant(manifest.metadata.name);
  if (manifest.kind === "Issuer") return holdTarget.issuer(manifest.metadata.name);
  if (manifest.kind === "Connector" && manifest.spec.enabled)
    return holdTarget.connector(manifest.metadata.name);
  return undefined;
}
