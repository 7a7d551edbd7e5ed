// Runs git safely in a checkout that an agent is working in. The agent can edit the repository's
// configuration, which can name programs for git to run, so that configuration is not trusted.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { gitIn, splitNulTerminated } from "./git.ts";

/**
 * The only git settings that are copied from the checkout. They affect how the files are hashed, and none of
 * them names a program.
 */
const COPIED_SETTINGS = "^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$";
const TIMEOUT_MS = 60_000;

/** Facts about the checkout. They are read once, before the agent starts and could change them. */
export interface Checkout {
  /** git's absolute path, so that nothing put on PATH later runs in its place. */
  program: string;
  root: string;
  gitDir: string;
  commonDir: string;
  /** `sha1` or `sha256`. */
  format: string;
  /** The copied settings, as `-c name=value` arguments. */
  settings: string[];
}

export async function findCheckout(dir: string): Promise<Checkout> {
  const git = gitIn(dir);
  const read = async (...args: string[]): Promise<string> => (await git.text(args)).replace(/\n$/, "");
  const [root, gitDir, commonDir, format, execPath, settings] = await Promise.all([
    read("rev-parse", "--show-toplevel"),
    read("rev-parse", "--absolute-git-dir"),
    read("rev-parse", "--path-format=absolute", "--git-common-dir"),
    read("rev-parse", "--show-object-format"),
    read("--exec-path"),
    read("config", "--null", "--get-regexp", COPIED_SETTINGS).catch(() => ""),
  ]);
  const flags = splitNulTerminated(settings).flatMap((setting) => ["-c", setting.replace("\n", "=")]);
  return { program: join(execPath, "git"), root, gitDir, commonDir, format, settings: flags };
}

/**
 * Runs git without this process's secrets in its environment, and without user or system configuration.
 * `gitEnv` holds the variables that locate the repository, such as GIT_DIR; `paths` go to stdin. Input and
 * output are Latin-1, so that file names which are not UTF-8 pass through unchanged.
 */
export function runIsolatedGit(
  { program, root, settings }: Checkout,
  gitEnv: Record<string, string>,
  args: string[],
  paths: string[] = [],
): Promise<string> {
  const { HOME, XDG_CONFIG_HOME } = process.env;
  const isolation = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_ALLOW_PROTOCOL: "none" };
  const env = { HOME, XDG_CONFIG_HOME, LC_ALL: "C", ...isolation, ...gitEnv };
  const options = { cwd: root, env, encoding: "latin1", maxBuffer: 2 ** 28, timeout: TIMEOUT_MS } as const;
  return new Promise((resolve, reject) => {
    const git = execFile(program, [...settings, ...args], options, (error, output, stderr) =>
      error
        ? reject(new Error(error.killed ? "git took too long" : stderr || error.message))
        : resolve(output),
    );
    git.stdin?.on("error", () => {}).end(paths.map((path) => `${path}\0`).join(""), "latin1");
  });
}

/** This only reads refs, so git runs no program that the repository's configuration names. */
export async function readHeadCommit(checkout: Checkout): Promise<string> {
  const id = await runIsolatedGit(checkout, { GIT_DIR: checkout.gitDir }, ["rev-parse", "--verify", "HEAD"]);
  return id.trim();
}
