import { expect, test } from "vitest";
import { parseGitRemote, pullRequestUrl } from "../../../src/io/git/remote.ts";

const GITHUB = "https://github.com/acme/access/compare/release/%231...toolgrant/x?expand=1";

test.each([
  ["https://x-access-token:s3cret-token@github.com/acme/access.git", GITHUB],
  ["git@github.com:acme/access.git", GITHUB],
  ["ssh://git@ssh.github.com:443/acme/access/", GITHUB],
  [
    "https://gitlab.acme.example:8443/sec/ops/access.git",
    "https://gitlab.acme.example:8443/sec/ops/access/-/merge_requests/new?merge_request%5Bsource_branch%5D=toolgrant%2Fx&merge_request%5Btarget_branch%5D=release%2F%231",
  ],
  [
    "git@bitbucket.org:acme/access.git",
    "https://bitbucket.org/acme/access/pull-requests/new?source=toolgrant%2Fx&dest=release%2F%231",
  ],
  ["https://git.acme.example/access.git", null],
  ["/srv/github.com/access.git", null],
  ["file:///srv/access.git", null],
])("the link for %s", (repository, link) => {
  expect(pullRequestUrl(parseGitRemote(repository, "/").name, "release/#1", "toolgrant/x")).toBe(link);
});
