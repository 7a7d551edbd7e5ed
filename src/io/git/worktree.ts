import { Fault, messageOf } from "../../core/fault.ts";
import type { ParsedFile } from "../../core/manifest/parsed.ts";
import { quoted } from "../../core/text/inert.ts";
import { gitIn, reasonOf } from "./git.ts";
import { createManifestReader } from "./manifests.ts";
import { listFolder, objectId } from "./objects.ts";

/** How far back to look for a valid commit. */
const MOST_COMMITS = 20;

/** A checkout's config directory at `ref`, then at each first parent. It is empty where it did not exist. */
export async function* historyAt(
  dir: string,
  ref: string,
): AsyncGenerator<{ commit: string; files: ParsedFile[] }> {
  const git = gitIn(dir);
  const prefix = await git.text(["rev-parse", "--show-prefix"]).catch((error) => {
    throw new Fault(
      "git_failed",
      `Cannot compare with ${quoted(ref)}: ${reasonOf(messageOf(error))}.`,
      "Run this in a git checkout.",
    );
  });
  const commit = await objectId(git, `${ref}^{commit}`, "commit");
  if (commit === undefined) {
    throw new Fault(
      "unknown_ref",
      `This repository has no commit ${quoted(ref)}.`,
      "Check the name, or fetch it: a shallow clone may lack it.",
    );
  }
  const readManifests = createManifestReader();
  const line = await git.text(["rev-list", "--first-parent", `--max-count=${MOST_COMMITS}`, commit]);
  for (const id of line.trim().split("\n")) {
    const entries = await listFolder(git, id, prefix.replace(/\/?\n$/, ""));
    yield { commit: id, files: await readManifests(git, entries ?? []) };
  }
}

/** The commit that a directory's files come from, marked if they differ from it. Nothing outside git. */
export async function workTreeRevision(dir: string): Promise<string | null> {
  const git = gitIn(dir);
  const commit = await objectId(git, "HEAD", "commit").catch(() => undefined);
  if (commit === undefined) return null;
  const status = await git.text(["status", "--porcelain", "--branch", "--untracked-files=all", "."]);
  return status.trimEnd().includes("\n") ? `${commit}-dirty` : commit;
}
