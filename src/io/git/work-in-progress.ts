// Hashes the files that an agent is working on, committed or not, without changing or trusting its
// repository.
import { lstatSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, rm, stat, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { splitNulTerminated } from "./git.ts";
import { type Checkout, runIsolatedGit } from "./untrusted-checkout.ts";

type RunGit = (args: string[], paths?: string[]) => Promise<string>;

/**
 * Makes `shadow` a git directory with a copy of the checkout's index, but none of its hooks, filters, file
 * system monitors or remotes.
 */
async function createShadowGitDir({ gitDir, commonDir, format }: Checkout, shadow: string): Promise<void> {
  const config = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`;
  await writeFile(join(shadow, "config"), config);
  await writeFile(join(shadow, "HEAD"), "ref: refs/heads/none\n");
  await mkdir(join(shadow, "refs"));
  await symlink(join(commonDir, "info"), join(shadow, "info"));
  for (const name of await readdir(gitDir)) {
    if (name !== "index" && !name.startsWith("sharedindex.")) continue;
    // git rehashes any file that is as new as the index. If the copy had a later time, git could miss an
    // edit.
    const seconds = Math.floor((await stat(join(gitDir, name))).mtimeMs / 1000);
    await cp(join(gitDir, name), join(shadow, name), { dereference: true });
    await utimes(join(shadow, name), seconds, seconds);
  }
}

function isPresent(root: string, path: string): boolean {
  try {
    return Boolean(lstatSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")])));
  } catch {
    return false;
  }
}

/**
 * Clears the index flags assume-unchanged and skip-worktree, which would hide edits from git. skip-worktree
 * stays on files that are not on disk, as in a sparse checkout.
 */
async function clearHidingFlags(run: RunGit, root: string, listed: string[]): Promise<void> {
  const marked = (tags: RegExp): string[] =>
    listed.filter((one) => tags.test(one)).map((one) => one.slice(2));
  const marks = {
    "--no-assume-unchanged": marked(/^[hs]/),
    "--no-skip-worktree": marked(/^[Ss]/).filter((path) => isPresent(root, path)),
  };
  for (const [flag, paths] of Object.entries(marks)) {
    if (paths.length > 0) await run(["update-index", flag, "-z", "--stdin"], paths);
  }
}

/**
 * Does what `git add --all` does. That command is not used because it runs `git status` in each submodule,
 * under the submodule's own, untrusted configuration.
 */
async function stageAll(run: RunGit, root: string): Promise<void> {
  const update = (flags: string[], paths: string[]): Promise<string> =>
    run(["update-index", "--info-only", "--force-write-index", ...flags, "-z", "--stdin"], paths);
  const listed = splitNulTerminated(
    await run(["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"]),
  );
  await clearHidingFlags(run, root, listed);
  const changes = await run(["diff-files", "-z", "--name-status", "--ignore-submodules=dirty"]);
  const [gone, present, repositories]: [string[], string[], string[]] = [[], [], []];
  for (const [, status, path = ""] of changes.matchAll(/(\w)\0([^\0]+)\0/g)) {
    (status === "D" ? gone : present).push(path);
  }
  for (const entry of listed) {
    if (entry.startsWith("?")) (entry.endsWith("/") ? repositories : present).push(entry.slice(2));
  }

  if (gone.length > 0) await update(["--force-remove"], gone);
  await update(["--add", "--remove", "--replace"], present);
  // A nested repository is staged as its HEAD commit, and left out if it has no commit.
  for (const path of repositories) await update(["--add", "--replace"], [path.slice(0, -1)]).catch(() => {});
}

/**
 * The id of the tree that committing every file would produce, untracked files included. Nothing is written
 * outside `scratch`, which keeps tree objects between calls, and no file's content is stored.
 */
export async function hashWorkTree(checkout: Checkout, scratch: string): Promise<string> {
  const objects = join(scratch, "objects");
  await mkdir(objects, { recursive: true });
  const shadow = await mkdtemp(join(scratch, "git-"));
  const gitEnv = { GIT_DIR: shadow, GIT_WORK_TREE: checkout.root, GIT_OBJECT_DIRECTORY: objects };
  const envWithAlternates = { ...gitEnv, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(shadow, "originals") };
  try {
    await createShadowGitDir(checkout, shadow);
    await symlink(join(checkout.commonDir, "objects"), envWithAlternates.GIT_ALTERNATE_OBJECT_DIRECTORIES);
    await stageAll((args, paths) => runIsolatedGit(checkout, envWithAlternates, args, paths), checkout.root);
    // Run without the checkout's objects as an alternate. Otherwise git would update the modification time of
    // each tree object that already exists there.
    return (await runIsolatedGit(checkout, gitEnv, ["write-tree", "--missing-ok"])).trim();
  } finally {
    await rm(shadow, { recursive: true, force: true });
  }
}
