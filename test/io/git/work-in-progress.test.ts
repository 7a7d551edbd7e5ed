import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findCheckout, readHeadCommit } from "../../../src/io/git/untrusted-checkout.ts";
import { hashWorkTree } from "../../../src/io/git/work-in-progress.ts";
import { writeFiles } from "../../support/files.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createRepository } from "../../support/git.ts";

const FILES = { "a.txt": "a\n", "src/b.txt": "b\n", "docs/c.txt": "c\n", ".gitignore": "*.log\n" };

/** The name, size and times of everything in a folder. */
const fingerprint = (dir) =>
  execFileSync("find", [dir, "-printf", "%p %s %T@ %C@\n"], { encoding: "latin1" });

/** Reads the tree, and checks that this touched nothing. */
async function treeIn(dir, around = dir) {
  const before = fingerprint(around);
  const tree = await hashWorkTree(await findCheckout(dir), temporaryFolder());
  expect(fingerprint(around)).toBe(before);
  return tree;
}

function committedTree({ git }, ...place) {
  git(...place, "add", "--all");
  return git(...place, "write-tree");
}

test.for(["sha1", "sha256"])("the tree is the one that git would commit (%s)", async (format) => {
  const repository = createRepository(temporaryFolder(), { format });
  const { dir, git, commit } = repository;
  git("config", "core.autocrlf", "true");
  writeFiles(dir, { "tracked.log": "1" });
  git("add", "tracked.log");
  commit({ ...FILES, "was-file": "x", "was-folder/x": "x", "now-link/b.txt": "x", gone: "x" });
  git("update-index", "--split-index");
  expect(await treeIn(dir)).toBe(git("rev-parse", "HEAD^{tree}"));

  for (const path of ["was-file", "was-folder", "now-link", "gone"])
    rmSync(join(dir, path), { recursive: true });
  writeFiles(dir, {
    "a.txt": "A\n",
    "was-file/x": "x",
    "was-folder": "x",
    "tracked.log": "2",
    "new.log": "x",
  });
  writeFiles(dir, {
    "-new\nline é": "1\r\n2\r\n",
    promised: "x",
    private: "x",
    ".git/info/exclude": "private",
  });
  writeFileSync(Buffer.from(`${dir}/not-utf8-\xff`, "latin1"), "x");
  symlinkSync("src", join(dir, "now-link"));
  chmodSync(join(dir, "src/b.txt"), 0o755);
  git("add", "--intent-to-add", "promised");
  git("clone", "--quiet", repository.url, "nested");
  git("init", "--quiet", "empty");

  const tree = await treeIn(join(dir, "src"), dir);

  rmSync(join(dir, "empty"), { recursive: true });
  expect(tree).toBe(committedTree(repository));
});

test("marks in the index hide no edit, and a sparse checkout or a conflict loses no file", async () => {
  const repository = createRepository(temporaryFolder());
  const { dir, git, commit } = repository;
  const first = commit(FILES);
  git("update-index", "--assume-unchanged", "a.txt");
  git("update-index", "--skip-worktree", "src/b.txt");
  writeFiles(dir, { "a.txt": "hidden", "src/b.txt": "hidden" });
  const hidden = await treeIn(dir);
  git("update-index", "--no-assume-unchanged", "a.txt");
  git("update-index", "--no-skip-worktree", "src/b.txt");
  expect(hidden).toBe(committedTree(repository));
  commit();

  const linked = join(temporaryFolder(), "linked");
  git("worktree", "add", "--quiet", "--detach", linked, first);
  git("-C", linked, "sparse-checkout", "set", "--sparse-index", "src");
  expect(await treeIn(linked)).toBe(git("rev-parse", `${first}^{tree}`));
  writeFiles(linked, { "src/b.txt": "mine" });
  git("-C", linked, "commit", "--all", "--message", "Mine");
  expect(() => git("-C", linked, "merge", "main")).toThrow();
  expect(await treeIn(linked)).toBe(committedTree(repository, "-C", linked));
  expect(await readHeadCommit(await findCheckout(linked))).toBe(git("-C", linked, "rev-parse", "HEAD"));
});

test("no program that the repository, a submodule, the user's configuration or PATH names is run", async () => {
  const [home, folder] = [temporaryFolder(), temporaryFolder()];
  const { dir, git, commit, url } = createRepository(folder);
  commit(FILES);
  git("clone", "--quiet", url, "sub");
  commit();
  mkdirSync(join(home, "bin"));
  vi.stubEnv("HOME", folder).stubEnv("PATH", `${home}/bin:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const checkout = await findCheckout(dir);

  const ran = join(home, "ran");
  const program = join(home, "post-index-change");
  const script = [`#!/bin/sh\necho >> ${ran}\nexit 1\n`, { mode: 0o755 }];
  for (const path of [program, join(home, "bin/git")]) writeFileSync(path, ...script);
  const settings = `[core]\nfsmonitor = ${program}\nhooksPath = ${home}\n[filter "x"]\nclean = ${program}\n`;
  writeFiles(folder, { ".gitconfig": settings, "more.config": settings });
  for (const place of [dir, join(dir, "sub")]) {
    writeFiles(place, { ".gitattributes": "* filter=x\n", "a.txt": "A\n" });
    writeFileSync(join(place, ".git/config"), `[include]\npath = ${folder}/more.config\n`, { flag: "a" });
  }

  await readHeadCommit(checkout);
  const tree = await hashWorkTree(checkout, temporaryFolder());

  expect(existsSync(ran)).toBe(false);
  expect(tree).toBe(committedTree({ git }));
  expect(existsSync(ran)).toBe(true);
});
