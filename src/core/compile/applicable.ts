// Works out what the controller applies of a commit that has errors. An error in a team's folder stops that folder, whose
// live Grants and Tests then stand in for its files. Any other error, unless it is tolerated, stops the whole commit.
import { appendTo, groupedBy, sortedBy } from "../collections.ts";
import { type Diagnostic, errorsOf } from "../manifest/diagnostics.ts";
import { type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import { asParsed, type ParsedFile, type ParsedManifest } from "../manifest/parsed-file.ts";
import { type CompiledConfig, compareDiagnostics, compile } from "./compile.ts";
import { createLiveLocator } from "./deletions.ts";
import type { ObjectError } from "./report.ts";
import { isBoundary, isTeamKind, type LiveObjects } from "./teams.ts";

export interface StoppedFolder {
  folder: string;
  errors: Diagnostic[];
  /** The names of the live Grants that stay in force. */
  kept: string[];
  /** The names of the live Grants that no longer fit, and so are removed although the commit does not delete them. */
  dropped: string[];
}

export interface ApplicablePart {
  kind: "applicable";
  /** Has the objects to apply, and no errors but tolerated ones. */
  compiled: CompiledConfig;
  stopped: StoppedFolder[];
}

export type Applicable =
  | ApplicablePart
  /** `errors` are those that stop the commit. */
  | { kind: "invalid"; errors: Diagnostic[] };

/** The errors of each stopped folder. */
type FolderErrors = ReadonlyMap<string, Diagnostic[]>;

interface Attempt {
  compiled: CompiledConfig;
  dropped: ReadonlySet<ParsedManifest>;
  /** The errors in the folders that were not stopped. */
  failing: FolderErrors;
  /** The errors outside every team's folder. */
  fatal: Diagnostic[];
}

/** Each retry is a whole compile, and one central change can stop every folder. */
const MAX_RETRIES = 8;

/** Whether another folder may be the cause: it took the name, used up a ceiling's rate, or gave what a Test denies. */
function mayBeConflict({ diagnostic: { code }, object: { manifest } }: ObjectError): boolean {
  if (code === "outside_boundary") return manifest.kind === "Grant" && manifest.spec.rate !== undefined;
  return code === "duplicate_name" || (code === "test_failed" && manifest.kind === "Test");
}

/** Sorts the errors of a compile by folder. The limit on objects leaves the rest unchecked, so it is always fatal. */
function sortErrors({ files, objectErrors, teams }: CompiledConfig): Pick<Attempt, "failing" | "fatal"> {
  const failing = new Map<string, Diagnostic[]>();
  const fatal: Diagnostic[] = [];
  function add(file: string, error: Diagnostic): void {
    const folder = error.code === "too_many_objects" ? undefined : teams.folderOf(file);
    if (folder === undefined) fatal.push(error);
    else appendTo(failing, folder, error);
  }
  for (const { file, diagnostics } of files) for (const error of errorsOf(diagnostics)) add(file, error);
  for (const { object, diagnostic, tolerated } of objectErrors) if (!tolerated) add(object.file, diagnostic);
  return { failing, fatal };
}

/** The errors that stop the whole commit, as far as a single compile shows. */
export function fatalErrors(compiled: CompiledConfig): Diagnostic[] {
  return sortErrors(compiled).fatal;
}

/** The live Grants and Tests that the commit does not delete, by the folder that now has them. */
function lastGoodObjects(
  { files, teams }: CompiledConfig,
  live: LiveObjects,
): Map<string | undefined, ParsedManifest[]> {
  const locate = createLiveLocator(files, teams);
  const remaining = [...live.values()].flatMap((record: ManifestRecord) => {
    const file = isTeamKind(record.manifest) ? locate(record) : undefined;
    return file === undefined ? [] : asParsed({ ...record, file });
  });
  return groupedBy(remaining, ({ file }) => teams.folderOf(file));
}

/** Compiles the commit with these folders stopped. A live object that has an error by now is dropped. */
function attemptWithout(
  stopped: FolderErrors,
  { files, teams, profile }: CompiledConfig,
  lastGood: ReadonlyMap<string | undefined, ParsedManifest[]>,
  live: LiveObjects,
): Attempt {
  const isStopped = ({ file }: ParsedFile): boolean => stopped.has(teams.folderOf(file) ?? "");
  const others = files.filter((file) => !isStopped(file));
  // These stay as empty files, or a folder with no last good objects would look like a mistyped path.
  const emptied = files.filter(isStopped).map(({ file }): [string, ParsedManifest[]] => [file, []]);
  const kept = new Set([...stopped.keys()].flatMap((folder) => lastGood.get(folder) ?? []));
  const dropped = new Set<ParsedManifest>();
  for (;;) {
    const standIns = [...new Map([...emptied, ...groupedBy(kept, ({ file }) => file)])].map(
      ([file, objects]): ParsedFile => ({ file, objects, broken: [], incomplete: false, diagnostics: [] }),
    );
    const compiled = compile([...others, ...standIns], profile, live);
    const unfit = compiled.objectErrors.filter(({ object, tolerated }) => !tolerated && kept.has(object));
    if (unfit.length === 0) return { compiled, dropped, ...sortErrors(compiled) };
    for (const { object } of unfit) {
      kept.delete(object);
      dropped.add(object);
    }
  }
}

/** A live Boundary that has come to lie in a team's folder must not vanish with that folder's errors. */
function lostBoundaryErrors({ teams, objectErrors }: CompiledConfig, live: LiveObjects): Diagnostic[] {
  const counted = new Set(teams.boundaries.map(({ manifest }) => manifestKey(manifest)));
  return objectErrors.flatMap(({ object, diagnostic }) => {
    const key = manifestKey(object.manifest);
    return isBoundary(object) && live.has(key) && !counted.has(key) ? diagnostic : [];
  });
}

function describeStopped(
  [folder, errors]: [string, Diagnostic[]],
  lastGood: readonly ParsedManifest[],
  { dropped }: Attempt,
): StoppedFolder {
  const grants = lastGood.filter(({ manifest }) => manifest.kind === "Grant");
  const namesOf = (isDropped: boolean): string[] =>
    grants
      .filter((one) => dropped.has(one) === isDropped)
      .map(({ manifest }) => manifest.metadata.name)
      .sort();
  return {
    folder,
    errors: errors.toSorted(compareDiagnostics),
    kept: namesOf(false),
    dropped: namesOf(true),
  };
}

/** `written` is the whole commit, compiled with `live`. */
export function applicablePart(written: CompiledConfig, live: LiveObjects): Applicable {
  let attempt: Attempt = { compiled: written, dropped: new Set(), ...sortErrors(written) };
  const fatal = new Set([...attempt.fatal, ...lostBoundaryErrors(written, live)]);
  // Nothing in a team's folder can cause an error outside it, so stopping folders would not mend one.
  if (fatal.size > 0) return { kind: "invalid", errors: [...fatal].sort(compareDiagnostics) };
  if (attempt.failing.size === 0) return { kind: "applicable", compiled: written, stopped: [] };

  // One error can hide another: Tests, for one, run only when nothing else is wrong.
  const lastGood = lastGoodObjects(written, live);
  let stopped: FolderErrors = new Map();
  const conflicts = new Set<Diagnostic>();
  while (attempt.failing.size > 0) {
    for (const { diagnostic } of attempt.compiled.objectErrors.filter(mayBeConflict))
      conflicts.add(diagnostic);
    stopped = new Map([...stopped, ...attempt.failing]);
    attempt = attemptWithout(stopped, written, lastGood, live);
    if (attempt.fatal.length > 0) return { kind: "invalid", errors: attempt.fatal.sort(compareDiagnostics) };
  }

  // A folder may have been in conflict only with what another, now stopped, was about to add.
  const changed = stopped.size > 1 ? changedFolders(written, live) : new Set();
  const inConflict = [...stopped].filter(
    ([folder, errors]) => changed.has(folder) && errors.every((one) => conflicts.has(one)),
  );
  for (const [folder] of inConflict.slice(0, MAX_RETRIES)) {
    const rest = new Map([...stopped].filter(([other]) => other !== folder));
    const retry = attemptWithout(rest, written, lastGood, live);
    if (retry.failing.size + retry.fatal.length === 0) [stopped, attempt] = [rest, retry];
  }
  const described = [...stopped].map((entry) =>
    describeStopped(entry, lastGood.get(entry[0]) ?? [], attempt),
  );
  return {
    kind: "applicable",
    compiled: attempt.compiled,
    stopped: sortedBy(described, ({ folder }) => folder),
  };
}

function changedFolders({ files, teams }: CompiledConfig, live: LiveObjects): Set<string | undefined> {
  const changed = files
    .flatMap(({ objects }) => objects)
    .filter(({ manifest, digest }) => live.get(manifestKey(manifest))?.digest !== digest);
  return new Set(changed.map(({ file }) => teams.folderOf(file)));
}

/**
 * The errors in spite of which a commit is applied. A stale pin of a last good Grant is not among them: the commit may
 * well move it, but only mending its folder can apply that.
 */
export function containedErrors({ compiled, stopped }: ApplicablePart): Diagnostic[] {
  const folders = new Set(stopped.map(({ folder }) => folder));
  const tolerated = compiled.objectErrors
    .filter(({ object }) => !folders.has(compiled.teams.folderOf(object.file) ?? ""))
    .map(({ diagnostic }) => diagnostic);
  return [...stopped.flatMap(({ errors }) => errors), ...tolerated];
}
