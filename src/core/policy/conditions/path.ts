// The `path` condition: the argument must be a path inside a repository, under the allowed folders, and not
// a credential file. It must be so however an upstream decodes it.
import { cachedSet, memoize } from "../../collections.ts";
import type { ArgumentRule } from "../../manifest/manifest.ts";
import type { Caller } from "../snapshot.ts";
import { fillVariables, hasVariables } from "../variables.ts";
import { type Condition, MAX_COMPARED_LENGTH, stringCheck, type ValueCheck } from "./condition.ts";
import { isCredentialPath } from "./credential-files.ts";
import { decodeFully, foldCase, variableAsName } from "./decode.ts";

type PathOperand = NonNullable<ArgumentRule["path"]>;

export const pathCondition: Condition<PathOperand> = {
  compile: (folders) => stringCheck(compilePath(folders)),
  describe({ within, except }, format) {
    const allowed = within === undefined ? "" : ` within ${format(within, " or ")}`;
    const excluded = except === undefined ? "" : ` except ${format(except, ", ")}`;
    return `is a repository path${allowed}${excluded}`;
  },
  implies: pathImplies,
};

/** PATH_MAX. It also bounds Unicode normalisation, which is quadratic in a run of combining marks. */
const MAX_PATH_LENGTH = 4096;
const CONTROL = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u;
/** Matches a path that starts at another host, a drive, a URL scheme or a home directory. */
const OUTSIDE_REPOSITORY = /^\s*([/\\]{2}|[a-z]:|[a-z][a-z0-9+.-]*:[/\\]|~[\w.-]*([/\\]|$))/i;

type Segments = readonly string[];

/** A leading `/` is the repository's root, so it makes no difference. */
function splitPath(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "" && segment !== ".");
}

function isUnder(path: Segments, folder: Segments): boolean {
  return folder.every((segment, index) => path[index] === segment);
}

/** Windows drops the dots and spaces at the end of a name, and many servers trim. */
function trimName(name: string): string {
  let end = name.length;
  while (end > 0 && (name[end - 1] === "." || name[end - 1] === " ")) end--;
  return name.slice(0, end).trimStart();
}

/** A URL ends a name at `?`, `#` or `;`, and NTFS at `:`. */
function stem(name: string): string {
  return name.split(/[?#;:]/, 1)[0] ?? "";
}

function foldedSegments(decoded: string): string[] {
  return foldCase(decoded).split(/[/\\]/);
}

function trimSegments(names: Segments): Segments {
  return names.map(trimName).filter((name) => name !== "");
}

/**
 * Returns each way that an upstream might read the path, for the checks that forbid something. If no `path`
 * condition could accept it, returns the reason as a string.
 */
function possibleReadings(path: string): Segments[] | string {
  if (path.length > MAX_PATH_LENGTH) return `is longer than ${MAX_PATH_LENGTH} characters`;
  const decoded = decodeFully(path);
  if (decoded === undefined) return "has percent-escapes that cannot be read";
  if (CONTROL.test(decoded)) return "has a control character";
  const names = foldedSegments(decoded);
  const stems = names.map(stem);
  if (stems.some((name) => name.includes("..") && trimName(name) === "")) return 'has a ".." segment';
  if (path.includes("\\")) return "has a backslash";
  if (OUTSIDE_REPOSITORY.test(decoded)) return "is outside the repository";
  const readings = [trimSegments(names), trimSegments(stems)];
  return readings.some(isCredentialPath) ? "names a credential file" : readings;
}

function exceptedSegments(folder: string): Segments | undefined {
  const decoded = decodeFully(folder);
  return decoded === undefined ? undefined : trimSegments(foldedSegments(decoded));
}

function compileFolder(
  template: string,
  read: (folder: string) => Segments | undefined,
): (caller: Caller) => Segments | undefined {
  if (!hasVariables(template)) {
    const fixed = read(template);
    return () => fixed;
  }
  return (caller) => {
    const folder = fillVariables(template, caller, variableAsName);
    return folder === undefined ? undefined : read(folder);
  };
}

export function compilePath(rule: PathOperand): ValueCheck<string> {
  const within = rule.within?.map((folder) => compileFolder(folder, splitPath));
  const except = rule.except?.map((folder) => compileFolder(folder, exceptedSegments)) ?? [];
  return (path, caller) => {
    const readings = possibleReadings(path);
    if (typeof readings === "string") return readings;
    const written = splitPath(path);
    const inside = within?.some((folderFor) => {
      const folder = folderFor(caller);
      return folder !== undefined && isUnder(written, folder);
    });
    if (inside === false) return "is outside the allowed folders";
    // An `except` folder that has a missing variable, or cannot be decoded, excludes every path.
    const excepted = except.some((folderFor) => {
      const folder = folderFor(caller);
      return folder === undefined || readings.some((reading) => isUnder(reading, folder));
    });
    return excepted ? "is in an excluded folder" : undefined;
  };
}

const normalisedFolders = memoize(
  (within: readonly string[]) => new Set(within.map((one) => splitPath(one).join("/"))),
);

/** `narrow` must exclude every folder that the other excludes, and allow only folders inside those it allows. */
function pathImplies(narrow: PathOperand, { within, except = [] }: PathOperand): boolean {
  if (!except.every((folder) => narrow.except !== undefined && cachedSet(narrow.except).has(folder)))
    return false;
  if (within === undefined) return true;
  const allowed = normalisedFolders(within);
  const isInside = (folder: string): boolean => {
    const segments = splitPath(folder);
    if (allowed.has(segments.join("/"))) return true;
    return (
      folder.length <= MAX_COMPARED_LENGTH &&
      segments.some((_, depth) => allowed.has(segments.slice(0, depth).join("/")))
    );
  };
  return narrow.within?.every(isInside) ?? false;
}
