// Real repositories. The benchmark uses them too, so this does not import vitest.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./files.ts";

const WHO = { NAME: "Admin", EMAIL: "admin@example.com" };
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(WHO).map(([key, value]) => [`GIT_${role}_${key}`, value]),
  ),
);

/** A bare repository at `url`, and a clone of it at `dir` in which a person works. */
export function createRepository(folder, { format = "sha1" } = {}) {
  const [url, dir] = [join(folder, "origin.git"), join(folder, "clone")];
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1", ...IDENTITY };
  const git = (...args) =>
    execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
  mkdirSync(dir);
  git("init", "--initial-branch=main", `--object-format=${format}`);
  git("init", "--bare", "--initial-branch=main", `--object-format=${format}`, url);
  git("remote", "add", "origin", url);

  /** Pushes the current branch, by force if need be, and gives its tip. */
  function push() {
    git("push", "--force", "origin", "HEAD");
    return git("rev-parse", "HEAD");
  }

  return {
    url,
    dir,
    env,
    git,
    push,
    /** Writes the files (`null` removes one), commits everything and pushes. */
    commit(files = {}, message = "Change access", ...flags) {
      writeFiles(dir, files);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message", message, ...flags);
      return push();
    },
    /** The origin's branches, with their tips. */
    branches: () =>
      Object.fromEntries(
        [...git("ls-remote", "--heads", "origin").matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(
          ([, tip, name]) => [name, tip],
        ),
      ),
  };
}
