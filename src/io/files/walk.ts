import { type Dirent, lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/fault.ts";
import { unreadFile } from "../../core/manifest/parse.ts";
import type { ParsedFile } from "../../core/manifest/parsed.ts";
import { IGNORE_FILE, isManifestName, type TreeEntry } from "../../core/manifest/selection.ts";

export interface Listing {
  entries: TreeEntry[];
  failures: ParsedFile[];
}

export function unreadable(path: string, error: unknown): ParsedFile {
  const message = `It cannot be read (${codeOf(error) ?? "not a regular file"}). Make it readable, or list it in ${IGNORE_FILE}.`;
  return unreadFile(path, "error", "unreadable", message);
}

/** What git would list below `dir`, whose own `children` are given. Skipped folders are not entered. */
export async function walk(
  dir: string,
  children: Dirent[],
  skips: (path: string) => boolean,
): Promise<Listing> {
  const listing: Listing = { entries: [], failures: [] };
  const folders = [{ prefix: "", children }];

  async function enter(path: string): Promise<void> {
    const children = await readdir(join(dir, path), { withFileTypes: true });
    if (children.some(({ name }) => name === ".git"))
      listing.entries.push({ path, type: "submodule", size: 0 });
    else folders.push({ prefix: `${path}/`, children });
  }

  for (const { prefix, children } of folders) {
    for (const child of children) {
      const path = prefix + child.name;
      try {
        if (child.isSymbolicLink()) listing.entries.push({ path, type: "symlink", size: 0 });
        else if (child.isDirectory()) {
          if (!skips(`${path}/`)) await enter(path);
        } else if (isManifestName(path) && !skips(path)) {
          listing.entries.push({ path, type: "file", size: lstatSync(join(dir, path)).size });
        }
      } catch (error) {
        listing.failures.push(unreadable(path, error));
      }
    }
  }
  return listing;
}
