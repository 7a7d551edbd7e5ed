import type { TreeEntry } from "../../core/manifest/selection.ts";
import { type Git, splitNulTerminated } from "./git.ts";

/** Bounds the memory that one `cat-file` takes. */
const BATCH_BYTES = 32 * 2 ** 20;
const TYPE_BY_MODE: Record<string, TreeEntry["type"]> = { "120000": "symlink", "160000": "submodule" };
const LS_TREE_LINE = /^(\d+) \w+ (\w+) +(\S+)\t(.+)$/s;

export interface GitEntry extends TreeEntry {
  id: string;
  mode: string;
}

/** The id of the object that `name` refers to. Undefined if there is none, or it is of another type. */
export async function resolveObjectId(
  git: Git,
  name: string,
  type: "commit" | "tree",
): Promise<string | undefined> {
  if (name.includes("\n")) return undefined;
  const answer = await git.text(["cat-file", "--batch-check"], { input: `${name}\n` });
  const [, id, found] = /^([0-9a-f]+) (\w+) \d+\n$/.exec(answer) ?? [];
  return found === type ? id : undefined;
}

/**
 * Lists everything below `path` in a commit, without following symlinks. Undefined if `path` is not a folder
 * there.
 */
export async function listTree(git: Git, commit: string, path: string): Promise<GitEntry[] | undefined> {
  const tree = await resolveObjectId(git, `${commit}:${path}`, "tree");
  if (tree === undefined) return undefined;
  const listing = await git.text(["ls-tree", "-r", "-z", "--long", "--full-tree", tree]);
  return splitNulTerminated(listing).map((line) => {
    const [, mode = "", id = "", size, path = ""] = LS_TREE_LINE.exec(line) ?? [];
    return { path, id, mode, type: TYPE_BY_MODE[mode] ?? "file", size: Number(size) || 0 };
  });
}

function* splitIntoBatches(entries: readonly GitEntry[]): Generator<GitEntry[]> {
  let batch: GitEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

export async function* readBlobs(git: Git, entries: readonly GitEntry[]): AsyncGenerator<[GitEntry, Buffer]> {
  for (const batch of splitIntoBatches(entries)) {
    const output = await git.catFile(["--batch"], { input: batch.map(({ id }) => `${id}\n`).join("") });
    let offset = 0;
    for (const entry of batch) {
      const header = `${entry.id} blob ${entry.size}\n`;
      const start = offset + header.length;
      // A blob that is missing or truncated must never be mistaken for an empty file.
      if (output.toString("latin1", offset, start) !== header || start + entry.size >= output.length) {
        throw new Error(`git could not read the blob ${entry.id}`);
      }
      yield [entry, output.subarray(start, start + entry.size)];
      offset = start + entry.size + 1;
    }
  }
}
