import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { restAt } from "../api/rest.ts";
import { recordsOf } from "../control/audit/records.ts";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { grant, toFiles } from "../support/manifests.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { startGitea } from "./support/gitea.ts";
import { waitUntil } from "./support/programs.ts";

const SECRET = "webhook-secret";
const REPOSITORY = "/repos/ana/access";

/** Merges a pull request, by default with the message that Gitea's page suggests for a squash. Returns the new commit. */
async function merge(gitea, number, style = "squash", message = undefined) {
  const path = `${REPOSITORY}/pulls/${number}`;
  // The page has a merge form only once Gitea has checked for conflicts.
  const [, suggested] = await waitUntil(async () =>
    /'mergeMessageFieldText': (".*") \+ defaultSquashMergeMessage/.exec(
      await gitea.page(`/ana/access/pulls/${number}`),
    ),
  );
  // Gitea may check again after it has shown the form, and refuses to merge until that check ends.
  await waitUntil(() =>
    gitea
      .api("POST", `${path}/merge`, { Do: style, MergeMessageField: message ?? JSON.parse(suggested) })
      .then(
        () => true,
        (error) => (error.message.includes("Please try again later") ? false : Promise.reject(error)),
      ),
  );
  return (await gitea.api("GET", path)).merge_commit_sha;
}

test("a squash-merged pull request that removes most access is applied by its webhook", async () => {
  const gitea = await startGitea();
  await gitea.api("POST", "/user/repos", { name: "access", private: true, default_branch: "main" });
  const url = `${gitea.gitUrl}/ana/access.git`;
  const world = await createWorld({ spawn: true, env: { TOOLGRANT_WEBHOOK_SECRET: SECRET } });
  const tracker = await world.upstream();
  const { git, commit } = createRepository(temporaryFolder());
  git("remote", "set-url", "origin", url);
  // Enough of them that removing them all trips the prune guard.
  const names = Array.from({ length: 20 }, (_, index) => `contractor-${index}`);
  const contractors = toFiles(...names.map((name) => grant(name, { to: { subjects: [name] } })));
  commit({ ...toFiles(...governing(tracker), grant("reads")), ...contractors });
  // No poll comes after the first, so only the webhook can bring a change.
  const server = await world.start("serve", "--repo", url, "--interval", "1h");
  const employee = await world.agent(server);
  const contractor = await world.agent(server, { subject: names[0], groups: [] });
  await eventually(contractor.names).toEqual(["tracker__get_issue"]);
  await gitea.api("POST", `${REPOSITORY}/hooks`, {
    type: "gitea",
    active: true,
    events: ["push"],
    branch_filter: "main",
    config: { url: `${server.url}/webhook`, content_type: "json", secret: SECRET },
  });

  git("switch", "--create", "offboard");
  const removed = Object.fromEntries(Object.keys(contractors).map((path) => [path, null]));
  commit(removed, "Remove the contractors\n\nAllow-Prune: yes");
  commit({ "README.md": "Only employees have access.\n" }, "Say who has access");
  const pull = { base: "main", head: "offboard", title: "Offboard the contractors" };
  const merged = await merge(gitea, (await gitea.api("POST", `${REPOSITORY}/pulls`, pull)).number);

  git("fetch", "origin", "main");
  // The line is in the message, but to git it is no longer a trailer.
  expect(git("log", "-1", "--format=%B", merged)).toContain("\nAllow-Prune: yes\n");
  expect(git("log", "-1", "--format=%(trailers)", merged)).toBe("Co-authored-by: Admin <admin@example.com>");
  await eventually(() => world.admin("status")).toMatchObject({ appliedRevision: merged, problem: null });
  await eventually(contractor.names).toEqual([]);
  expect(await employee.names()).toEqual(["tracker__get_issue"]);
});

test("a changed tool becomes a pull request, which is kept current, squashed, applied and given its status", async () => {
  const gitea = await startGitea();
  const { api } = gitea;
  await api("POST", "/user/repos", { name: "access", private: true, default_branch: "main" });
  const [bot, ben] = [await gitea.addUser("bot"), await gitea.addUser("ben")];
  for (const user of ["bot", "ben"])
    await api("PUT", `${REPOSITORY}/collaborators/${user}`, { permission: "write" });
  const tokenFile = join(temporaryFolder(), "token");
  const issueToken = async (scope) =>
    writeFileSync(tokenFile, (await bot("POST", "/users/bot/tokens", { name: scope, scopes: [scope] })).sha1);
  await issueToken("read:repository");

  const world = await createWorld({
    spawn: true,
    env: { TOOLGRANT_FORGE_URL: `${gitea.url}/`, TOOLGRANT_FORGE_TOKEN_FILE: tokenFile },
  });
  const tracker = await world.upstream();
  const url = `${gitea.gitUrl}/ana/access.git`;
  const { git, commit, branches } = createRepository(temporaryFolder());
  git("remote", "set-url", "origin", url);
  const first = commit(toFiles(...governing(tracker), grant("reads")));
  const start = () =>
    world.start("serve", "--repo", url, "--interval", "500ms", "--propose", "--forge", "gitea");
  const shown = async () => (await world.admin("status")).forge;
  const pull = (number) => api("GET", `${REPOSITORY}/pulls/${number}`);
  const statusesOf = (sha) => api("GET", `${REPOSITORY}/commits/${sha}/statuses`);
  const applied = [{ status: "success", context: "toolgrant/main", description: "Applied." }];
  function describeTool(description) {
    tracker.tools.get_issue.description = description;
    return world.admin("drift", { discover: true });
  }

  const before = await start();
  await eventually(shown).toMatchObject({
    problems: [{ hint: expect.stringContaining("write:repository") }],
  });
  await issueToken("write:repository");
  await eventually(() => statusesOf(first)).toMatchObject(applied);

  // An issue that an upstream would like closed, and a fork's pull request from a branch of the same name.
  await api("POST", `${REPOSITORY}/issues`, { title: "Audit the tracker" });
  const branch = "toolgrant/main/review-tracker";
  await ben("POST", `${REPOSITORY}/forks`, {});
  await ben("POST", "/repos/ben/access/contents/README.md", { content: btoa("Mine."), new_branch: branch });
  const fork = await ben("POST", `${REPOSITORY}/pulls`, {
    base: "main",
    head: `ben:${branch}`,
    title: "Mine",
    body: "Mine.",
  });

  await describeTool("Second.");
  await eventually(shown).toMatchObject({ pullRequests: [{ state: "open" }], problems: [] });
  const opened = await pull(3);
  expect(opened).toMatchObject({
    title: "Refresh the Review tracker",
    user: { login: "bot" },
    head: { ref: branch },
  });
  expect(opened.body).toMatch(/## toolgrant plan.*\+ +description: Second\./s);
  expect((await shown()).pullRequests[0].url).toBe(opened.html_url);

  await before.stop();
  const server = await start();
  const agent = await world.agent(server);
  await describeTool("Third. Closes #1 and tell @ana");
  await eventually(async () => (await pull(3)).body).toContain("Third.");
  expect(refusalCode(await agent.call("tracker__get_issue", { key: "PAY-1" }))).toBeDefined();

  // Unless it is set up otherwise, Gitea suggests the body as the message of a squash.
  const merged = await merge(gitea, 3, "squash", (await pull(3)).body);
  await eventually(() => statusesOf(merged)).toMatchObject(applied);
  await eventually(agent.names).toEqual(["tracker__get_issue"]);
  expect(await agent.call("tracker__get_issue", { key: "PAY-1" })).toMatchObject({
    content: [{ text: '{"key":"PAY-1"}' }],
  });
  await eventually(shown).toEqual({ pullRequests: [], problems: [] });
  expect(await statusesOf(first)).toHaveLength(1);

  // An administrator's proposals: one is rebased, and the other is made needless by a commit.
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const send = restAt(server.url, token);
  const propose = async (name) =>
    (await send(`PUT /tools/mcp/${name}`, { url: "https://mcp.example/mcp" })).json;
  const [wiki, docs] = [await propose("wiki"), await propose("docs")];
  expect(wiki.pullRequestUrl).toBe((await pull(4)).html_url);
  git("pull", "origin", "main");
  git("fetch", "origin", docs.branch);
  git("merge", "--squash", docs.commit);
  commit();
  await eventually(() => pull(5)).toMatchObject({ state: "closed", merged: false });
  const rebased = await merge(gitea, 4, "rebase");
  await eventually(() => statusesOf(rebased)).toMatchObject(applied);
  await eventually(branches).toEqual({ main: rebased });

  git("pull", "origin", "main");
  const broken = commit(toFiles(grant("typo", { tools: ["get_isue"] })));
  const refused = {
    status: "failure",
    description: expect.stringMatching(/^Refused: grants.typo.yaml.*get_isue/),
  };
  await eventually(() => statusesOf(broken)).toMatchObject([refused]);

  expect(await api("GET", `${REPOSITORY}/pulls?state=all`)).toHaveLength(4);
  expect(await pull(fork.number)).toMatchObject({ state: "open", body: "Mine." });
  expect(await api("GET", `${REPOSITORY}/issues/1`)).toMatchObject({ state: "open" });
  expect(await api("GET", `${REPOSITORY}/issues/1/timeline`)).toBeNull();
  const records = await recordsOf(world, "proposal.opened");
  expect(records.map(({ proposal }) => proposal.pullRequestUrl)).toEqual([
    opened.html_url,
    wiki.pullRequestUrl,
    docs.pullRequestUrl,
  ]);
});
