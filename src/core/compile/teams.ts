// A team's folder is one of a Boundary's `paths`. This file finds those folders, and keeps out of them what only
// the repository's owners may write.
import { appendTo } from "../collections.ts";
import { enclosingFolders, folderKey } from "../manifest/folders.ts";
import { type Boundary, type Manifest, type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import type { ParsedFile, ParsedManifest } from "../manifest/parsed-file.ts";
import { quoted } from "../text/escape.ts";
import type { DiagnosticReport } from "./report.ts";

/** The objects of the live generation, by `manifestKey`. */
export type LiveObjects = ReadonlyMap<string, ManifestRecord>;

export interface Teams<Declared extends ManifestRecord<Boundary> = ParsedManifest<Boundary>> {
  boundaries: readonly Declared[];
  /** Every Boundary whose paths hold the file, innermost first. */
  boundariesOver(file: string): readonly Declared[];
  /** The innermost team's folder that holds the file. An error in the file stops that folder alone. */
  folderOf(file: string): string | undefined;
}

export function isBoundary<Declared extends ManifestRecord>(
  object: Declared,
): object is Declared & ManifestRecord<Boundary> {
  return object.manifest.kind === "Boundary";
}

export function isTeamKind({ kind }: Manifest): boolean {
  return kind === "Grant" || kind === "Test";
}

export function indexTeams<Declared extends ManifestRecord<Boundary>>(
  boundaries: readonly Declared[],
): Teams<Declared> {
  const byFolder = new Map<string, Declared[]>();
  const spellings = new Map<string, string>();
  for (const boundary of boundaries) {
    for (const path of boundary.manifest.spec.paths) {
      appendTo(byFolder, folderKey(path), boundary);
      spellings.set(folderKey(path), path);
    }
  }
  const cache = new Map<string, string[]>();
  function foldersOf(file: string): string[] {
    if (boundaries.length === 0) return [];
    const folders = cache.get(file) ?? enclosingFolders(file).filter((folder) => byFolder.has(folder));
    cache.set(file, folders);
    return folders;
  }
  return {
    boundaries,
    boundariesOver: (file) => [...new Set(foldersOf(file).flatMap((folder) => byFolder.get(folder) ?? []))],
    folderOf: (file) => spellings.get(foldersOf(file)[0] ?? ""),
  };
}

function outsideOf(
  owners: readonly ParsedManifest<Boundary>[],
  candidates: readonly ParsedManifest<Boundary>[],
): ParsedManifest<Boundary>[] {
  const { folderOf } = indexTeams(owners);
  return candidates.filter(({ file }) => folderOf(file) === undefined);
}

/**
 * A Boundary counts only if it is in no team's folder. A team could write one that names the folder of the Boundaries,
 * so those that are already live are believed first. If two are still in each other's paths, neither counts, and
 * both are errors that stop the whole commit.
 */
export function findTeams(files: readonly ParsedFile[], live: LiveObjects): Teams {
  const declared = files.flatMap(({ objects }) => objects.filter(isBoundary));
  const established = declared.filter(({ manifest, file }) => live.get(manifestKey(manifest))?.file === file);
  const candidates = outsideOf(established, declared);
  const remaining = outsideOf(outsideOf(candidates, candidates), candidates);
  return indexTeams(outsideOf(remaining, remaining));
}

function misplacedMessage({ manifest, file }: ParsedManifest, teams: Teams): string {
  const [boundary] = teams.boundariesOver(file);
  const object = `${manifest.kind} ${quoted(manifest.metadata.name)}`;
  return boundary === undefined
    ? `${object} is under its own paths or another Boundary's, where there may be only Grants and Tests. Move it, or correct those paths.`
    : `${object} is in ${quoted(teams.folderOf(file) ?? "")}, where Boundary ${quoted(boundary.manifest.metadata.name)} allows only Grants and Tests. Move it out of that folder.`;
}

/** Returns the files with each object that may not be where it is moved to `broken`. */
export function rejectMisplaced(
  files: readonly ParsedFile[],
  teams: Teams,
  report: DiagnosticReport,
): ParsedFile[] {
  const counted = new Set<ParsedManifest>(teams.boundaries);
  const isMisplaced = (object: ParsedManifest): boolean =>
    isBoundary(object)
      ? !counted.has(object)
      : !isTeamKind(object.manifest) && teams.folderOf(object.file) !== undefined;
  return files.map((file) => {
    const misplaced = file.objects.filter(isMisplaced);
    if (misplaced.length === 0) return file;
    for (const object of misplaced)
      report.error(object, ["kind"], "outside_boundary", misplacedMessage(object, teams));
    return {
      ...file,
      objects: file.objects.filter((object) => !isMisplaced(object)),
      broken: [...file.broken, ...misplaced.map(({ manifest }) => manifestKey(manifest))],
    };
  });
}

/** A mistyped path would leave the real folder with no ceilings. */
export function checkBoundaryPaths(
  files: readonly ParsedFile[],
  teams: Teams,
  report: DiagnosticReport,
): void {
  if (teams.boundaries.length === 0) return;
  const existing = new Set(files.flatMap(({ file }) => enclosingFolders(file)));
  const folders = (): string[] => [...existing].filter((path) => !/\.ya?ml\/$/.test(path));
  for (const boundary of teams.boundaries) {
    for (const path of boundary.manifest.spec.paths.filter((one) => !existing.has(folderKey(one)))) {
      const advice =
        report.suggest(path, folders) || " Paths start at the folder that holds all the manifests.";
      const message = `No manifest is under ${quoted(path)}, so these ceilings limit nothing there yet.${advice}`;
      report.warning(boundary, ["spec", "paths", path], "empty_boundary", message);
    }
  }
}

/**
 * The objects in the order in which they get a name, or a share of a ceiling's rate, that several want: those outside
 * every team's folder, those that are live as they are, those that are live in the same folder, and the rest. So the
 * error falls on the newcomer.
 */
export function inOrderOfPrecedence(
  objects: readonly ParsedManifest[],
  { boundaries, folderOf }: Teams,
  live: LiveObjects,
): readonly ParsedManifest[] {
  if (boundaries.length === 0) return objects;
  const ranks: ParsedManifest[][] = [[], [], [], []];
  function rankOf({ manifest, digest, file }: ParsedManifest): number {
    if (folderOf(file) === undefined) return 0;
    const before = live.get(manifestKey(manifest));
    if (before === undefined || folderOf(before.file) !== folderOf(file)) return 3;
    return before.digest === digest ? 1 : 2;
  }
  for (const object of objects) ranks[rankOf(object)]?.push(object);
  return ranks.flat();
}
