// Reads and parses the manifests in a config directory on disk.
import { hash } from "node:crypto";
import { closeSync, constants, type Dirent, fstatSync, openSync, readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { sortedBy } from "../../core/collections.ts";
import { codeOf, Fault } from "../../core/fault.ts";
import { parseManifestFile } from "../../core/manifest/parse.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import { createObjectLimiter } from "../../core/manifest/parsed-file.ts";
import { IGNORE_FILE, selectFiles, skipRule } from "../../core/manifest/selection.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { unreadableFile, walkDirectory } from "./walk.ts";

/**
 * Small files are read several times faster synchronously. The reader yields to the event loop after this
 * many, so that a server can go on serving calls.
 */
const FILES_PER_YIELD = 32;

/**
 * Parsed files by path. An entry is validated by a hash of the content, because an edit can leave a file's
 * size and timestamp unchanged.
 */
type ParseCache = Map<string, { hash: string; parsed: ParsedFile }>;

/**
 * Refuses a symlink and does not block on a FIFO, even if one replaced the file after the directory was
 * listed.
 */
function readRegularFile(path: string): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if (!fstatSync(descriptor).isFile()) throw new Error("not a regular file");
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

async function listRoot(dir: string): Promise<Dirent[]> {
  try {
    return await readdir(dir, { withFileTypes: true });
  } catch (cause) {
    const message = `The config directory ${escapeLine(dir)} cannot be read (${codeOf(cause)}).`;
    throw new Fault("source_unreadable", message, "Check that it is a directory that this user may read.", {
      cause,
    });
  }
}

async function readFiles(dir: string, previous: ParseCache, next: ParseCache): Promise<ParsedFile[]> {
  const children = await listRoot(dir);
  let ignoreText: string | undefined;
  try {
    const hasIgnoreFile = children.some((child) => child.name === IGNORE_FILE && !child.isSymbolicLink());
    if (hasIgnoreFile) ignoreText = readRegularFile(join(dir, IGNORE_FILE)).toString();
  } catch (error) {
    return [unreadableFile(IGNORE_FILE, error)];
  }
  const { entries, failures } = await walkDirectory(dir, children, skipRule(ignoreText));
  const { read, unread } = selectFiles(entries, ignoreText);
  const files = [...failures, ...unread];
  const withinLimit = createObjectLimiter();
  for (const [index, { path }] of read.entries()) {
    if (index % FILES_PER_YIELD === 0) await setImmediate();
    files.push(withinLimit(path, () => readAndParse(dir, path, previous, next)));
  }
  return sortedBy(files, ({ file }) => file);
}

function readAndParse(dir: string, path: string, previous: ParseCache, next: ParseCache): ParsedFile {
  let bytes: Buffer;
  try {
    bytes = readRegularFile(join(dir, path));
  } catch (error) {
    return unreadableFile(path, error);
  }
  const contentHash = hash("sha256", bytes);
  const cached = previous.get(path);
  const parsed = cached?.hash === contentHash ? cached.parsed : parseManifestFile(path, bytes);
  next.set(path, { hash: contentHash, parsed });
  return parsed;
}

/**
 * Each `read` returns all of the directory's files, sorted by path, and parses only those that have changed.
 */
export function openConfigDirectory(dir: string): { read(): Promise<ParsedFile[]> } {
  let cache: ParseCache = new Map();
  return {
    async read() {
      const next: ParseCache = new Map();
      const files = await readFiles(dir, cache, next);
      cache = next;
      return files;
    },
  };
}
