// The `path` condition: the argument must be a path inside a repository, under the allowed folders, and not
// a credential file. It must be so however an upstream decodes it.
import { cachedSet, memoize } from "../../collections.ts";
import type { ArgumentRule } from "../../manifest/manifest.ts";
import type { Caller } from "../snapshot.ts";
import { fillVariables, hasVariables } from "../variables.ts";
import { type Condition, MAX_COMPARED_LENGTH, stringCheck, type ValueCheck } from "./condition.ts";
import { isCredentialPath } from "./credential-files.ts";
import { decodeFully, variableAsName } from "./decode.ts";
import { foldedSegments, mayBeBlank, mayBeParent, NAME_START, nameMatcher, PADDING } from "./file-names.ts";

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
const OUTSIDE_REPOSITORY = new RegExp(
  String.raw`${NAME_START}([/\\]{2}|[a-z]:|[a-z][a-z0-9+.-]*:[/\\]|~[\w.-]*[${PADDING}]*([/\\]|$))`,
  "i",
);

type Segments = readonly string[];

/** A leading `/` is the repository's root, so it makes no difference. */
function splitPath(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "" && segment !== ".");
}

function isUnder(path: Segments, folder: Segments): boolean {
  return folder.every((segment, index) => path[index] === segment);
}

/**
 * Returns the path's segments, decoded and folded as far as any upstream might, for the checks that forbid
 * something. If no `path` condition could accept it, returns the reason as a string.
 */
function readPath(path: string): Segments | string {
  if (path.length > MAX_PATH_LENGTH) return `is longer than ${MAX_PATH_LENGTH} characters`;
  const decoded = decodeFully(path);
  if (decoded === undefined) return "has percent-escapes that cannot be read";
  if (CONTROL.test(decoded)) return "has a control character";
  const segments = foldedSegments(decoded);
  if (segments.some(mayBeParent)) return 'has a ".." segment';
  if (path.includes("\\")) return "has a backslash";
  if (OUTSIDE_REPOSITORY.test(decoded)) return "is outside the repository";
  return isCredentialPath(segments) ? "names a credential file" : segments;
}

/** The name that is left if a server trims white space, and Windows drops the dots at the end. */
function trimName(name: string): string {
  let end = name.length;
  while (end > 0 && /[.\s]/.test(name.charAt(end - 1))) end--;
  return name.slice(0, end).trimStart();
}

/** Returns a test of whether a server may find a path in the folder, or undefined if that cannot be decoded. */
function exceptedFolder(folder: string): ((path: Segments) => boolean) | undefined {
  const decoded = decodeFully(folder);
  if (decoded === undefined) return undefined;
  const names = foldedSegments(decoded)
    .map(trimName)
    .filter((name) => name !== "")
    .map((name) => nameMatcher([name]));
  return (path) => {
    let depth = 0;
    for (const segment of path) {
      if (names[depth]?.(segment)) depth++;
      else if (!mayBeBlank(segment)) break;
    }
    return depth === names.length;
  };
}

function compileFolder<Folder>(
  template: string,
  read: (folder: string) => Folder | undefined,
): (caller: Caller) => Folder | undefined {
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
  const except = rule.except?.map((folder) => compileFolder(folder, exceptedFolder)) ?? [];
  return (path, caller) => {
    const segments = readPath(path);
    if (typeof segments === "string") return segments;
    const written = splitPath(path);
    const inside = within?.some((folderFor) => {
      const folder = folderFor(caller);
      return folder !== undefined && isUnder(written, folder);
    });
    if (inside === false) return "is outside the allowed folders";
    // An `except` folder that has a missing variable, or cannot be decoded, excludes every path.
    const excepted = except.some((folderFor) => folderFor(caller)?.(segments) ?? true);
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
