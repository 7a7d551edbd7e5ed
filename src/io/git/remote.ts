// The URL of a git remote: hiding the credential in it, and deriving the host's page for a pull request.
import { resolve } from "node:path";

/** The config repository's URL or path, as the operator gave it. */
export interface GitRemote {
  /** Pass this only to git: it may hold a credential. */
  url: string;
  /** The URL without its credential. It is safe to show, and does not change when the credential does. */
  name: string;
  /** Removes the credential from git's output. */
  redact(text: string): string;
}

/** git's own rule: a colon before the first slash means a URL or ssh's `host:path`, and not a local path. */
const IS_REMOTE = /^[^/]+:/;
/**
 * Matches `user:password@` in a URL. The second alternative is a password with an unescaped slash: git will
 * refuse that URL, but the password must still be kept out of the error.
 */
const USER_INFO = /^([a-z][a-z0-9+.-]*:\/\/)([^/]*|[^/:@[]+:(?!\d+\/).*)@/i;

/** A relative path is resolved against `base`. */
export function parseGitRemote(repo: string, base: string): GitRemote {
  const url = IS_REMOTE.test(repo) ? repo : resolve(base, repo);
  const userInfo = USER_INFO.exec(url)?.[2] ?? "";
  // The user name may itself be a token, so every part is redacted, except short ones such as "git".
  const secrets = userInfo.split(/[:@/]/).filter((part) => part.length >= 8);
  return {
    url,
    name: url.replace(USER_INFO, "$1").replace(/(?<=.)\/+$/, ""),
    redact: (text) =>
      [...(userInfo ? [`${userInfo}@`] : []), ...secrets].reduce(
        (rest, one) => rest.replaceAll(one, ""),
        text,
      ),
  };
}

/** Captures the host and port of a URL, or the host of `host:path`, and then the repository's path. */
const REMOTE_PARTS =
  /^(?:(?:https?|ssh):\/\/(?:[^@/]+@)?(\[[^\]/]+\]|[^/:]+)(:\d+)?\/|(?:[^@/]+@)?([^/:]+):(?!\/))(.+?)(?:\.git)?$/;

/** `path` has no `.git` at its end, and `port` is empty or starts with its colon. Undefined for a local repository. */
export function splitRemote(repository: string): { host: string; port: string; path: string } | undefined {
  const [, urlHost, port = "", scpHost, path] = REMOTE_PARTS.exec(repository) ?? [];
  return path === undefined ? undefined : { host: (urlHost ?? scpHost ?? "").toLowerCase(), port, path };
}

/**
 * The URL of the page that opens a pull request from `branch` into `base`. Returns null unless the host's
 * name shows it to be GitHub, GitLab, Bitbucket, Gitea or Forgejo.
 */
export function pullRequestUrl(repository: string, base: string, branch: string): string | null {
  const { host: gitHost = "", port, path } = splitRemote(repository) ?? {};
  const host = gitHost.replace(/^ssh\.(?=github\.com$)/, "");
  // Keep the port only for an HTTPS remote: an ssh port is not the port of the web pages.
  const repositoryPage = `https://${host}${repository.startsWith("https:") ? port : ""}/${path}`;
  const range = [base, branch].map((name) => name.split("/").map(encodeURIComponent).join("/")).join("...");
  if (/^github\./.test(host)) return `${repositoryPage}/compare/${range}?expand=1`;
  if (/^(codeberg\.org$|gitea\.|forgejo\.)/.test(host)) return `${repositoryPage}/compare/${range}`;
  if (host === "bitbucket.org")
    return `${repositoryPage}/pull-requests/new?${new URLSearchParams({ source: branch, dest: base })}`;
  if (!/^gitlab\./.test(host)) return null;
  const query = { "merge_request[source_branch]": branch, "merge_request[target_branch]": base };
  return `${repositoryPage}/-/merge_requests/new?${new URLSearchParams(query)}`;
}
