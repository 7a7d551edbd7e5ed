import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createForge } from "../../../src/io/forge/forge.ts";
import { readSettings } from "../../../src/io/settings.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { startForge } from "../../support/forge.ts";
import { createRepository } from "../../support/git.ts";
import { startProxy } from "../../support/proxy.ts";

async function connected(kind, { viaProxy = false } = {}) {
  const repository = createRepository(temporaryFolder());
  repository.commit();
  repository.git("push", "origin", "main:topic");
  const server = await startForge(kind, repository);
  const proxy = viaProxy ? await startProxy([server.url]) : undefined;
  const tokenFile = join(temporaryFolder({ token: server.token }), "token");
  const settings = readSettings({
    TOOLGRANT_FORGE_URL: server.url,
    TOOLGRANT_FORGE_TOKEN_FILE: tokenFile,
    TOOLGRANT_EGRESS_PROXY: proxy?.url,
  });
  const forge = createForge(kind, repository.url, "main", settings);
  onTestFinished(() => forge.close());
  return { repository, server, forge, tokenFile, proxy };
}

test.each(["github", "gitlab"])("%s: a second pull request for a branch is the first", async (kind) => {
  const { server, forge } = await connected(kind);
  const wanted = { branch: "topic", title: "x".repeat(300), body: "Plan" };

  expect(await forge.openPullRequest(wanted)).toEqual(await forge.openPullRequest(wanted));
  expect(server.pulls).toHaveLength(1);
});

test.each([
  ["github", "HTTP 422 (Validation Failed: head invalid)"],
  ["gitlab", 'HTTP 400 ({"source_branch":["does not exist"]})'],
])("%s: a refusal has the forge's reason", async (kind, reason) => {
  const { forge } = await connected(kind);

  await expect(forge.openPullRequest({ branch: "gone", title: "Gone", body: "" })).rejects.toThrow(reason);
});

test("a commit with all the statuses that GitHub allows is read to its last page, and the refusal explained", async () => {
  const { server, forge } = await connected("github");
  for (let id = 1; id <= 1_001; id++) {
    const context = id === 1 ? "oldest" : "full";
    server.statuses.push({ id, sha: "abc", context, state: "success", description: "Applied." });
  }
  const status = { revision: "abc", state: "success", description: "Applied." } as const;

  await forge.setStatus("oldest", status);
  await expect(forge.setStatus("full", { ...status, state: "failure" })).rejects.toThrow(
    "maximum number of statuses",
  );
  expect(server.statuses).toHaveLength(1_001);
});

test.each([
  ["GitHub's hourly limit", "github", (server) => server.limited(600), 600],
  [
    "GitHub's secondary limit",
    "github",
    () => [403, { message: "You have exceeded a secondary rate limit." }],
    60,
  ],
  ["GitLab's limit", "gitlab", (server) => server.limited(30), 30],
  [
    "maintenance",
    "gitlab",
    () => [503, "", { "retry-after": new Date(Date.now() + 300_000).toUTCString() }],
    300,
  ],
  ["a wait of a year", "github", () => [429, "", { "retry-after": "31536000" }], 3_600],
])("nothing is sent during %s", async (_, kind, refusal, seconds) => {
  const { server, forge } = await connected(kind);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  server.intercept = () => refusal(server);
  await expect(forge.listPullRequests()).rejects.toMatchObject({ code: "forge_limited" });
  server.intercept = () => undefined;

  now = seconds * 900;
  await expect(forge.closePullRequest(1)).rejects.toMatchObject({ code: "forge_limited" });
  expect(server.requests).toHaveLength(1);
  now = seconds * 1_100;
  expect(await forge.listPullRequests()).toEqual([]);
});

test("neither a redirect nor a link to the next page takes the token to another origin", async () => {
  const { repository, server, forge } = await connected("github");
  const other = await startForge("github", repository);
  server.linkOrigin = other.url;
  for (let index = 0; index < 120; index++) server.addPull({ branch: `feature-${index}` });

  expect(await forge.listPullRequests()).toHaveLength(120);
  server.intercept = ({ path }) => [301, { message: "Moved Permanently" }, { location: other.url + path }];
  await expect(forge.listPullRequests()).rejects.toMatchObject({ code: "forge_moved" });
  expect(other.requests).toEqual([]);
});

test("a wrong server, a link that is no web page and a bad token file are each explained", async () => {
  const { server, forge, tokenFile } = await connected("github");
  server.addPull({ branch: "topic", url: "javascript:alert(1)" });
  await expect(forge.listPullRequests()).rejects.toThrow("no number or no URL");
  server.intercept = () => [200, "<html>Sign in</html>"];
  await expect(forge.listPullRequests()).rejects.toThrow("does not answer as that forge's API would");
  writeFileSync(tokenFile, "-----BEGIN RSA PRIVATE KEY-----\nsecret\n");
  await expect(forge.listPullRequests()).rejects.toThrow("does not hold one token");
  expect(server.requests).toHaveLength(2);
});

test("requests go through the egress proxy", async () => {
  const { server, forge, proxy } = await connected("gitlab", { viaProxy: true });

  await forge.listPullRequests();

  expect(proxy.tunnels).toEqual([new URL(server.url).host]);
});
