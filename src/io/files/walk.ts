import { type Dirent, lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/fault.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import { unreadFile } from "../../core/manifest/parsed-file.ts";
import { IGNORE_FILE, isManifestName, type TreeEntry } from "../../core/manifest/selection.ts";

export interface WalkResult {
  entries: TreeEntry[];
  /** One error for each path that could not be read. */
  failures: ParsedFile[];
}

export function unreadableFile(path: string, error: unknown): ParsedFile {
  const message = `It cannot be read (${codeOf(error) ?? "not a regular file"}). Make it readable, or list it in ${IGNORE_FILE}.`;
  return unreadFile(path, "error", "unreadable", message);
}

/**
 * Lists the manifests, symlinks and submodules below `dir`, as git would list its tree. `children` are the
 * entries of `dir` itself. Folders that `skips` matches are not entered.
 */
export async function walkDirectory(
  dir: string,
  children: Dirent[],
  skips: (path: string) => boolean,
): Promise<WalkResult> {
  const result: WalkResult = { entries: [], failures: [] };
  const folders = [{ prefix: "", children }];

  async function enter(path: string): Promise<void> {
    const children = await readdir(join(dir, path), { withFileTypes: true });
    if (children.some(({ name }) => name === ".git"))
      result.entries.push({ path, type: "submodule", size: 0 });
    else folders.push({ prefix: `${path}/`, children });
  }

  for (const { prefix, children } of folders) {
    for (const child of children) {
      const path = prefix + child.name;
      try {
        if (child.isSymbolicLink()) result.entries.push({ path, type: "symlink", size: 0 });
        else if (child.isDirectory()) {
          if (!skips(`${path}/`)) await enter(path);
        } else if (isManifestName(path) && !skips(path)) {
          result.entries.push({ path, type: "file", size: lstatSync(join(dir, path)).size });
        }
      } catch (error) {
        result.failures.push(unreadableFile(path, error));
      }
    }
  }
  return result;
}
