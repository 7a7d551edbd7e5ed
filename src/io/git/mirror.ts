import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fault, messageOf } from "../../core/fault.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { type Git, type GitOptions, gitIn, summarizeGitError } from "./git.ts";
import type { GitRemote } from "./remote.ts";

const SHA256_LENGTH = 64;

/** A private bare copy of some branches of a remote. It lasts as long as the process. */
export interface Mirror {
  git: Git;
  /** A private temporary folder, for files that must be passed to git by path. */
  scratch: string;
  /** The remote's branches that match a pattern, with their tips. */
  tips(pattern: string, signal: AbortSignal): Promise<Map<string, string>>;
  /** Returns the commit that was fetched, which may be newer than `tip`. */
  fetch(branch: string, tip: string, signal: AbortSignal): Promise<string>;
  /**
   * Moves the remote branch to `to`, provided that it is still at `from`. If `from` is undefined the branch
   * must not exist yet, and if `to` is undefined it is deleted.
   */
  push(branch: string, from: string | undefined, to: string | undefined, signal: AbortSignal): Promise<void>;
  /** Deletes the local copy, in case it is damaged. The next fetch starts from nothing. */
  clear(): Promise<void>;
  close(): Promise<void>;
}

/**
 * Options for running git in a daemon. ssh must not prompt, since nobody would answer. ssh and the HTTP
 * helper get timeouts of their own, so that they exit by themselves after git has been killed.
 */
async function nonInteractiveOptions(git: Git, timeout: number): Promise<GitOptions> {
  const seconds = Math.ceil(timeout / 1000) + 1;
  const configured = await git.text(["config", "--default=", "--get", "core.sshCommand"]);
  const ownSsh = configured.trim() || process.env.GIT_SSH_COMMAND || process.env.GIT_SSH;
  const ssh = `ssh -o BatchMode=yes -o ConnectTimeout=${seconds} -o ServerAliveInterval=${seconds}`;
  return {
    config: ["http.lowSpeedLimit=1", `http.lowSpeedTime=${seconds}`, "gc.autoDetach=false"],
    env: ownSsh ? {} : { GIT_SSH_COMMAND: ssh },
  };
}

export async function openMirror(remote: GitRemote, timeout: number): Promise<Mirror> {
  const scratch = await mkdtemp(join(tmpdir(), "toolgrant-mirror-"));
  const gitDir = join(scratch, "git");
  const git = gitIn(tmpdir(), { GIT_DIR: gitDir });
  let options: GitOptions | undefined;
  let created = false;

  async function runRemote(verb: "fetch" | "push", args: string[], stop: AbortSignal): Promise<string> {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, timeout);
    stop.addEventListener("abort", abort);
    try {
      stop.throwIfAborted();
      options ??= await nonInteractiveOptions(git, timeout);
      return await git.text(args, { ...options, signal: attempt.signal });
    } catch (error) {
      const timedOut = attempt.signal.aborted;
      const reason = timedOut ? `git did not finish in ${formatDuration(timeout)}` : messageOf(error);
      throw new Fault(
        `${verb}_failed`,
        `Cannot ${verb === "push" ? "push to" : "fetch"} ${remote.name}: ${summarizeGitError(remote.redact(reason))}.`,
        timedOut
          ? "Check that the host answers, or raise --fetch-timeout."
          : `Check that \`git ${verb}\` works for the controller's user, with no prompt.`,
      );
    } finally {
      clearTimeout(timer);
      stop.removeEventListener("abort", abort);
    }
  }

  return {
    git,
    scratch,
    async tips(pattern, signal) {
      const listing = await runRemote("fetch", ["ls-remote", "--heads", "--", remote.url, pattern], signal);
      const found = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
      return new Map(found.map(([, tip = "", branch = ""]) => [branch, tip]));
    },
    async fetch(branch, tip, signal) {
      if (!created) {
        await mkdir(scratch, { recursive: true, mode: 0o700 });
        const format = tip.length === SHA256_LENGTH ? "sha256" : "sha1";
        await git.text(["init", "--bare", "--initial-branch=none", `--object-format=${format}`]);
        created = true;
      }
      const copy = `refs/mirror/${branch}`;
      const refspec = `+refs/heads/${branch}:${copy}`;
      await runRemote(
        "fetch",
        ["fetch", "--no-tags", "--no-write-fetch-head", "--", remote.url, refspec],
        signal,
      );
      return (await git.text(["rev-parse", "--verify", `${copy}^{commit}`])).trim();
    },
    async push(branch, from, to, signal) {
      const ref = `refs/heads/${branch}`;
      const lease = `--force-with-lease=${ref}:${from ?? ""}`;
      await runRemote("push", ["push", "--no-verify", lease, "--", remote.url, `${to ?? ""}:${ref}`], signal);
    },
    clear() {
      created = false;
      return rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
    },
    close: () => rm(scratch, { recursive: true, force: true, maxRetries: 3 }),
  };
}
