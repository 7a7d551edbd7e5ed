// What `plan` and `apply` read from the git checkout that contains the config directory.
import { realpath } from "node:fs/promises";
import { relative, sep } from "node:path";
import { Fault, messageOf } from "../../core/fault.ts";
import { FIXED_LIMITS } from "../../core/manifest/limits.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import { quoted } from "../../core/text/escape.ts";
import { isTemplateFileName, type TemplateFile } from "../files/profile.ts";
import { gitIn, summarizeGitError } from "./git.ts";
import { createManifestReader } from "./manifests.ts";
import { listTree, readBlobs, resolveObjectId } from "./objects.ts";
import { resolveRevision } from "./refs.ts";

/** How far back to look for a valid commit. */
const MAX_COMMITS = 20;

/**
 * Yields the config directory's files at `ref`, and then at each first parent in turn. `files` is empty for a
 * commit in which the directory did not exist.
 */
export async function* historyAt(
  dir: string,
  ref: string,
): AsyncGenerator<{ commit: string; files: ParsedFile[] }> {
  const git = gitIn(dir);
  const prefix = await git.text(["rev-parse", "--show-prefix"]).catch((error) => {
    throw new Fault(
      "git_failed",
      `Cannot compare with ${quoted(ref)}: ${summarizeGitError(messageOf(error))}.`,
      "Run this in a git checkout.",
    );
  });
  const commit = await resolveRevision(git, ref);
  if (commit === undefined) {
    throw new Fault(
      "unknown_ref",
      `This repository has no commit ${quoted(ref)}.`,
      "Check the name, or fetch it: a shallow clone may lack it.",
    );
  }
  const readManifests = createManifestReader();
  const ancestors = await git.text(["rev-list", "--first-parent", `--max-count=${MAX_COMMITS}`, commit]);
  for (const id of ancestors.trim().split("\n")) {
    const entries = await listTree(git, id, prefix.replace(/\/?\n$/, ""));
    yield { commit: id, files: await readManifests(git, entries ?? []) };
  }
}

/**
 * The commit at HEAD, with the suffix `-dirty` if the files in `dir` differ from it. Null outside a git
 * repository.
 */
export async function workTreeRevision(dir: string): Promise<string | null> {
  const git = gitIn(dir);
  const commit = await resolveObjectId(git, "HEAD", "commit").catch(() => undefined);
  if (commit === undefined) return null;
  const status = await git.text(["status", "--porcelain", "--branch", "--untracked-files=all", "."]);
  return status.trimEnd().includes("\n") ? `${commit}-dirty` : commit;
}

/**
 * The files of the templates folder as they were at `commit`, in the checkout that contains `dir`. Undefined
 * if that checkout does not track the folder.
 */
export async function templatesAt(
  dir: string,
  commit: string,
  folder: string,
): Promise<TemplateFile[] | undefined> {
  const git = gitIn(dir);
  const root = (await git.text(["rev-parse", "--show-toplevel"])).replace(/\n$/, "");
  const segments = relative(root, await realpath(folder)).split(sep);
  if (segments[0] === "..") return undefined;
  const path = segments.join("/");
  const entries = await listTree(git, commit, path);
  if (entries === undefined) {
    const isTrackedNow = (await git.text(["ls-files", "--", `:(top,literal)${path}`])) !== "";
    return isTrackedNow ? [] : undefined;
  }
  const named = entries.filter((entry) => isTemplateFileName(entry.path));
  const readable = named.filter(({ type, size }) => type === "file" && size <= FIXED_LIMITS.manifestBytes);
  const blobs = new Map<string, Buffer>();
  for await (const [entry, bytes] of readBlobs(git, readable)) blobs.set(entry.path, bytes);
  return named.map(({ path: file }) => ({ file, bytes: blobs.get(file) }));
}
