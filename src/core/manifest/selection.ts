// Decides which files of a config directory are manifests. Plain directories and git trees share this rule.
import ignore from "ignore";
import { sortedBy } from "../collections.ts";
import { FIXED_LIMITS } from "./limits.ts";
import { oversizedFile, type ParsedFile, unreadFile } from "./parsed-file.ts";

export const IGNORE_FILE = ".toolgrantignore";

export interface TreeEntry {
  /** Relative to the config directory, with forward slashes. */
  path: string;
  type: "file" | "symlink" | "submodule";
  size: number;
}

const OR_IGNORE = `or list it in ${IGNORE_FILE}.`;

export function isManifestName(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

/**
 * Returns a predicate for paths that are hidden or ignored. Pass the path of a folder with a trailing slash.
 */
export function skipRule(ignoreText: string | undefined): (path: string) => boolean {
  const isHidden = (path: string): boolean => path.startsWith(".") || path.includes("/.");
  if (ignoreText === undefined) return isHidden;
  const listed = ignore({ ignoreCase: false, allowRelativePaths: true }).add(
    ignoreText.replace(/^\ufeff/, ""),
  );
  return (path) => isHidden(path) || listed.ignores(path);
}

/** An unreadable ignore file is an error, because misreading it would let in files that it should exclude. */
function checkIgnoreFile(entries: readonly TreeEntry[], text: string | undefined): ParsedFile | undefined {
  if (entries.some(({ path, type }) => path === IGNORE_FILE && type === "symlink")) {
    return unreadFile(
      IGNORE_FILE,
      "error",
      "symlink",
      "Symbolic links are not followed. Replace it with the file itself.",
    );
  }
  if (text?.includes("\0") || text?.includes("\ufffd")) {
    return unreadFile(
      IGNORE_FILE,
      "error",
      "encoding",
      "The file is UTF-16 or has other bytes that are not UTF-8. Save it as UTF-8.",
    );
  }
  return undefined;
}

function placeholderIfUnreadable({ path, type, size }: TreeEntry): ParsedFile | undefined {
  if (type === "submodule") {
    return unreadFile(
      path,
      "warning",
      "submodule",
      `Submodules and nested repositories are not read. Copy its manifests here, ${OR_IGNORE}`,
    );
  }
  if (type === "symlink") {
    const severity = isManifestName(path) ? "error" : "warning";
    return unreadFile(
      path,
      severity,
      "symlink",
      `Symbolic links are not followed. Replace it with what it points to, ${OR_IGNORE}`,
    );
  }
  if (/[\p{Cc}\p{Bidi_Control}]/u.test(path)) {
    return unreadFile(
      path,
      "error",
      "file_name",
      `The path has a control character. Rename it, ${OR_IGNORE}`,
    );
  }
  return size > FIXED_LIMITS.manifestBytes ? oversizedFile(path) : undefined;
}

/**
 * Splits entries into those to parse, and placeholder results for those that could hold manifests but are not
 * read. Both lists are sorted by path.
 */
export function selectFiles<T extends TreeEntry>(
  entries: readonly T[],
  ignoreText: string | undefined,
): { read: T[]; unread: ParsedFile[] } {
  const badIgnoreFile = checkIgnoreFile(entries, ignoreText);
  if (badIgnoreFile) return { read: [], unread: [badIgnoreFile] };
  const isSkipped = skipRule(ignoreText);
  const candidates = entries.filter(
    ({ path, type }) =>
      (type !== "file" || isManifestName(path)) && !isSkipped(type === "submodule" ? `${path}/` : path),
  );
  const read: T[] = [];
  const unread: ParsedFile[] = [];
  for (const entry of sortedBy(candidates, ({ path }) => path)) {
    const placeholder = placeholderIfUnreadable(entry);
    if (placeholder) unread.push(placeholder);
    else read.push(entry);
  }
  return { read, unread };
}
