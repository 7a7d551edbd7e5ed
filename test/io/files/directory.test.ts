import { execFileSync } from "node:child_process";
import { chmodSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openConfigDirectory } from "../../../src/io/files/directory.ts";
import { writeFiles } from "../../support/files.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { grant, toYaml } from "../../support/manifests.ts";

const named = (name) => toYaml(grant(name));

/** Each file's object names and diagnostic codes. */
function summary(files) {
  return Object.fromEntries(
    files.map(({ file, objects, diagnostics }) => [
      file,
      [
        ...objects.map(({ manifest }) => manifest.metadata.name),
        ...diagnostics.map(({ code }) => code),
      ].join(),
    ]),
  );
}

/** Root may read anything, so it reads as nobody. */
async function readUnprivileged(dir) {
  const isRoot = process.geteuid() === 0;
  if (isRoot) process.seteuid(65534);
  try {
    return await openConfigDirectory(dir).read();
  } finally {
    if (isRoot) process.seteuid(0);
  }
}

test("manifests are read at any depth, without hidden, ignored or other files", async () => {
  const dir = temporaryFolder({
    "a.yaml": named("a"),
    "x/y/b.YML": named("b"),
    "README.md": "# Access",
    ".github/ci.yml": "on: push",
    "drafts/c.yaml": "oops",
    ".toolgrantignore": "\ufeffdrafts/\r\n",
  });
  expect(summary(await openConfigDirectory(dir).read())).toEqual({ "a.yaml": "a", "x/y/b.YML": "b" });
});

test("a second read parses only what changed, even at the same size and time", async () => {
  const dir = temporaryFolder({ "a.yaml": named("a"), "b.yaml": named("b"), "c.yaml": named("c") });
  const directory = openConfigDirectory(dir);
  const first = await directory.read();
  const { atime, mtime } = statSync(join(dir, "b.yaml"));
  writeFiles(dir, { "b.yaml": named("x"), "c.yaml": null, "d.yaml": named("d") });
  utimesSync(join(dir, "b.yaml"), atime, mtime);

  const second = await directory.read();
  expect(summary(second)).toEqual({ "a.yaml": "a", "b.yaml": "x", "d.yaml": "d" });
  expect(second[0]).toBe(first[0]);
});

test("links and nested repositories are reported and not followed", async () => {
  const outside = temporaryFolder({ "a.yaml": named("a"), ignore: "*" });
  const dir = temporaryFolder({ "vendor/.git": "gitdir: elsewhere", "vendor/b.yaml": named("b") });
  symlinkSync(join(outside, "a.yaml"), join(dir, "a.yaml"));
  symlinkSync(outside, join(dir, "shared"));
  expect(summary(await openConfigDirectory(dir).read())).toEqual({
    "a.yaml": "symlink",
    shared: "symlink",
    vendor: "submodule",
  });

  symlinkSync(join(outside, "ignore"), join(dir, ".toolgrantignore"));
  expect(summary(await openConfigDirectory(dir).read())).toEqual({ ".toolgrantignore": "symlink" });
});

test.each(["a.yaml", ".toolgrantignore"])(
  "a pipe named %s is an error and no reason to wait",
  async (name) => {
    const dir = temporaryFolder();
    execFileSync("mkfifo", [join(dir, name)]);
    expect(await openConfigDirectory(dir).read()).toMatchObject([
      { file: name, incomplete: true, diagnostics: [{ code: "unreadable" }] },
    ]);
  },
);

test("an unreadable file or folder is an error, never absence, and an ignored folder is not entered", async () => {
  const dir = temporaryFolder({
    "a.yaml": named("a"),
    "team/b.yaml": named("b"),
    "private/c.yaml": named("c"),
    ".toolgrantignore": "private/",
  });
  const locked = ["a.yaml", "team", "private"].map((name) => join(dir, name));
  chmodSync(dir, 0o755);
  for (const path of locked) chmodSync(path, 0);
  const files = await readUnprivileged(dir);
  for (const path of locked) chmodSync(path, 0o700);

  expect(summary(files)).toEqual({ "a.yaml": "unreadable", team: "unreadable" });
  expect(files.map(({ incomplete }) => incomplete)).toEqual([true, true]);
});

test.runIf(process.platform === "linux")("a manifest whose name is not UTF-8 is an error", async () => {
  const dir = temporaryFolder();
  writeFileSync(Buffer.from(join(dir, "café.yaml"), "latin1"), named("a"));
  expect(await openConfigDirectory(dir).read()).toMatchObject([{ incomplete: true }]);
});

test.each(["missing", "a.yaml"])("%s is not an empty directory", async (name) => {
  const dir = temporaryFolder({ "a.yaml": named("a") });
  await expect(openConfigDirectory(join(dir, name)).read()).rejects.toMatchObject({
    code: "source_unreadable",
  });
});
