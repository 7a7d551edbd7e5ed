// Reads and parses the manifests in a git tree, without a checkout.
import { setImmediate } from "node:timers/promises";
import { parseManifestFile } from "../../core/manifest/parse.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import { createObjectLimiter } from "../../core/manifest/parsed-file.ts";
import { IGNORE_FILE, selectFiles } from "../../core/manifest/selection.ts";
import type { Git } from "./git.ts";
import { type GitEntry, readBlobs } from "./objects.ts";

/**
 * The reader yields to the event loop after this many files, so that a server can serve calls and renew its
 * lease.
 */
const FILES_PER_YIELD = 32;

type ManifestReader = (git: Git, entries: readonly GitEntry[]) => Promise<ParsedFile[]>;

async function readIgnoreFile(git: Git, entries: readonly GitEntry[]): Promise<string | undefined> {
  const found = entries.filter(({ path, type }) => path === IGNORE_FILE && type === "file");
  for await (const [, bytes] of readBlobs(git, found)) return bytes.toString();
  return undefined;
}

/**
 * Returns a function that parses a folder's manifests. It reuses the results of its previous call for
 * unchanged blobs.
 */
export function createManifestReader(): ManifestReader {
  let cache = new Map<string, ParsedFile>();
  const cacheKey = ({ id, path }: GitEntry): string => `${id} ${path}`;

  return async (git, entries) => {
    const { read, unread } = selectFiles(entries, await readIgnoreFile(git, entries));
    const parsed = new Map<string, ParsedFile>();
    const withinLimit = createObjectLimiter();
    const files = [...unread];
    function remember(entry: GitEntry, file: ParsedFile): ParsedFile {
      parsed.set(cacheKey(entry), file);
      return file;
    }

    const changed: GitEntry[] = [];
    for (const entry of read) {
      const cached = cache.get(cacheKey(entry));
      if (cached) files.push(withinLimit(entry.path, () => remember(entry, cached)));
      else changed.push(entry);
    }
    for await (const [entry, bytes] of readBlobs(git, changed)) {
      files.push(withinLimit(entry.path, () => remember(entry, parseManifestFile(entry.path, bytes))));
      if (files.length % FILES_PER_YIELD === 0) await setImmediate();
    }
    cache = parsed;
    return files;
  };
}
