import { expect, test } from "vitest";
import { forgeAddress } from "../../../src/io/forge/address.ts";
import { parseGitRemote } from "../../../src/io/git/remote.ts";

const addressOf = (kind, repo, forgeUrl = undefined) =>
  forgeAddress(kind, parseGitRemote(repo, "/").name, { forgeUrl, allowHttp: false });

// biome-ignore format: a table
test.each([
  ["github", "git@github.com:acme/access.git", undefined, "https://api.github.com acme/access"],
  ["github", "https://x:secret@GitHub.com/acme/access/", undefined, "https://api.github.com acme/access"],
  ["github", "ssh://git@ssh.github.com:443/acme/access.git", undefined, "https://api.github.com acme/access"],
  ["github", "work:acme/access", "https://github.com/", "https://api.github.com acme/access"],
  ["github", "work:acme/access", "https://api.github.com", "https://api.github.com acme/access"],
  ["github", "acme@acme.ghe.com:it/access.git", undefined, "https://api.acme.ghe.com it/access"],
  ["github", "git@ghe.example:acme/access.git", "https://ghe.example", "https://ghe.example/api/v3 acme/access"],
  ["github", "git@ghe.example:acme/access.git", "https://ghe.example/api/v3/", "https://ghe.example/api/v3 acme/access"],
  ["gitlab", "https://gitlab.com/acme/it/access.git", undefined, "https://gitlab.com/api/v4 acme/it/access"],
  ["gitlab", "https://a.example/git/acme/it/access.git", "https://a.example/git/api/v4", "https://a.example/git/api/v4 acme/it/access"],
  ["gitlab", "git@a.example:git/it/access.git", "https://a.example/git", "https://a.example/git/api/v4 git/it/access"],
  ["gitea", "https://codeberg.org/acme/access", undefined, "https://codeberg.org/api/v1 acme/access"],
  ["gitea", "https://a.example/tea/acme/access.git", "https://a.example/tea/", "https://a.example/tea/api/v1 acme/access"],
  ["gitea", "ssh://git@[::1]:2222/acme/a.b.git", "http://[::1]:3000/api/v1", "http://[::1]:3000/api/v1 acme/a.b"],
])("%s at %s with the URL %s", (kind, repo, url, expected) => {
  const { api, repository } = addressOf(kind, repo, url);
  expect(`${api} ${repository}`).toBe(expected);
});

test.each([
  ["git@github.com.example:acme/access.git", undefined, "needs TOOLGRANT_FORGE_URL"],
  ["git@gitlab.com:acme/access.git", undefined, "needs TOOLGRANT_FORGE_URL"],
  ["git@github.com:access.git", undefined, "does not name a repository"],
  ["git@github.com:acme/..", undefined, "does not name a repository"],
  ["git@a.example:acme/access", "http://a.example", "is plain HTTP"],
  ["git@a.example:acme/access", "https://token@a.example", "is not a plain HTTP(S) URL"],
])("%s with the URL %s is refused for GitHub", (repo, url, message) => {
  expect(() => addressOf("github", repo, url)).toThrow(message);
});
