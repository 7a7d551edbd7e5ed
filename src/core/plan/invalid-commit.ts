import { type Manifest, type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import type { ParsedFile } from "../manifest/parsed-file.ts";
import { holdTarget } from "../policy/holds.ts";
import { tripsPruneGuard } from "./changes.ts";

/**
 * The holds to place when a commit is invalid and cannot be applied. They stop what the commit deletes or
 * disables, so that a mistake elsewhere in it does not keep that access alive. Deletions are not held if they trip
 * the prune guard.
 */
export function holdsForInvalidCommit(
  files: readonly ParsedFile[],
  live: readonly ManifestRecord[],
): string[] {
  const declared = files.flatMap(({ objects }) => objects.map(({ manifest }) => manifest));
  const present = new Set([...declared.map(manifestKey), ...files.flatMap(({ broken }) => broken)]);
  const incomplete = new Set(files.filter((file) => file.incomplete).map(({ file }) => file));
  const deleted = live.filter(
    ({ manifest, file }) => !present.has(manifestKey(manifest)) && !isUnder(file, incomplete),
  );

  const off = new Set([
    ...declared.filter((one) => one.kind === "Connector" && !one.spec.enabled).map(manifestKey),
    ...files.flatMap(({ switchedOff = [] }) => switchedOff),
  ]);
  const disabled = live.filter(({ manifest }) => off.has(manifestKey(manifest)));

  // A Project cannot be held, but its Grants can.
  const gone = new Set(deleted.map(({ manifest }) => manifestKey(manifest)));
  const orphaned = live.filter(
    ({ manifest }) => manifest.kind === "Grant" && gone.has(`Project/${manifest.spec.to.project}`),
  );

  const stopped = tripsPruneGuard(deleted.length, live.length)
    ? disabled
    : [...disabled, ...deleted, ...orphaned];
  return [...new Set(stopped.flatMap(({ manifest }) => holdTargetFor(manifest) ?? []))].sort();
}

/** Whether the file is one of `paths` or inside one. A folder that could not be read hides every file in it. */
function isUnder(file: string, paths: ReadonlySet<string>): boolean {
  for (let end = file.length; end > 0; end = file.lastIndexOf("/", end - 1)) {
    if (paths.has(file.slice(0, end))) return true;
  }
  return false;
}

function holdTargetFor(manifest: Manifest): string | undefined {
  if (manifest.kind === "Grant") return holdTarget.grant(manifest.metadata.name);
  if (manifest.kind === "Issuer") return holdTarget.issuer(manifest.metadata.name);
  if (manifest.kind === "Connector" && manifest.spec.enabled)
    return holdTarget.connector(manifest.metadata.name);
  return undefined;
}
