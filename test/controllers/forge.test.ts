import { createClient } from "toolgrant";
import { describe, expect, test } from "vitest";
import { recordsOf } from "../control/audit/records.ts";
import { createGate } from "../support/gate.ts";
import { boundary, grant, TRACKER_TOOLS, toFiles, toYaml } from "../support/manifests.ts";
import { eventually } from "../support/world.ts";
import { forged } from "./forged.ts";

const REFRESH = "toolgrant/main/review-tracker";

async function apiOf(world, { url }) {
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  return createClient({ url, token });
}

const connect = (api, connector) =>
  api.configureExternalMcp({ connector, url: "https://mcp.example/mcp", reason: "For @docs, closes #7" });

const openedUrls = async (world) =>
  (await recordsOf(world, "proposal.opened")).map(({ proposal }) => proposal.pullRequestUrl);

function squash({ git, commit }, branch) {
  git("fetch", "origin", branch);
  git("merge", "--squash", "FETCH_HEAD");
  return commit();
}

describe.each(["github", "gitlab"])("with a stand-in for %s", { timeout: 120_000 }, (kind) => {
  const failed = kind === "github" ? "failure" : "failed";

  test("a refresh has one pull request, through restarts and a person's decisions, and no other is touched", async () => {
    const { world, forge, repository, start, shown, describeTool } = await forged(kind);
    const strangers = [
      forge.addPull({ branch: REFRESH, fork: true }),
      forge.addPull({ branch: REFRESH, from: null }),
      forge.addPull({ branch: REFRESH, base: "staging" }),
    ];
    const untouched = structuredClone(strangers);
    const ours = () => forge.pulls.filter(({ title }) => title === "Refresh the Review tracker");
    const states = () => ours().map(({ state }) => state);
    const leader = await start("controller");
    await start("controller");

    await describeTool("Second.");
    await eventually(shown).toMatchObject({ pullRequests: [{ state: "open", review: "tracker" }] });
    const [first] = ours();
    expect(first.body).toMatch(/## toolgrant plan.*\+ +description: Second\./s);
    const status = (await world.run("status")).stdout;
    expect(status).toContain(first.url);
    expect(status).not.toContain("Warnings");

    // The other controller finds it on the second page.
    for (let index = 0; index < 60; index++) forge.addPull({ branch: `feature-${index}` });
    await leader.stop();
    await describeTool("Third.");
    await eventually(() => first.body).toContain("Third.");
    expect(states()).toEqual(["open"]);

    first.state = "closed";
    const base = repository.commit({ "README.md": "Access.\n" });
    await eventually(shown).toMatchObject({ pullRequests: [{ state: "closed" }] });
    await eventually(
      () => repository.git("fetch", "origin") + repository.git("rev-parse", `origin/${REFRESH}^`),
    ).toBe(base);
    await describeTool("Fourth.");
    await eventually(states).toEqual(["closed", "open"]);
    expect(ours()[1].body).toContain("Fourth.");

    // Deleting the branch asks for a new proposal.
    ours()[1].state = "closed";
    repository.git("push", "origin", `:${REFRESH}`);
    await world.admin("sync");
    await eventually(states).toEqual(["closed", "closed", "open"]);

    await describeTool(TRACKER_TOOLS.get_issue.description);
    await eventually(shown).toEqual({ pullRequests: [], problems: [] });
    expect(states()).toEqual(["closed", "closed", "closed"]);
    expect(strangers).toEqual(untouched);
    expect(await openedUrls(world)).toEqual(ours().map(({ url }) => url));
  });

  test("an administrator's proposal is answered with its pull request, which follows both branches", async () => {
    const { world, forge, repository, start, shown } = await forged(kind);
    const { git, commit } = repository;
    await start("controller");
    const api = await apiOf(world, await start("controller"));
    const proposals = [];
    for (const name of ["wiki", "docs", "crm", "mail"]) proposals.push(await connect(api, name));
    const [wiki, docs, crm, mail] = forge.pulls;
    expect(proposals[0]).toMatchObject({
      pullRequestUrl: wiki.url,
      pullRequest: { number: 1, problem: null },
    });
    expect(wiki).toMatchObject({ title: "Connect wiki", branch: proposals[0].branch });
    expect(wiki.body).toMatch(/Proposed-by: root.*`Connector\/wiki`/s);
    expect(wiki.body).not.toMatch(/@docs|closes|#7/);

    // A person adds to two of them, and writes the description of one.
    docs.body = "My own words.";
    for (const { branch } of [wiki, docs]) {
      git("fetch", "origin");
      git("switch", branch);
      commit(toFiles(grant("extra", { tools: ["no_such_tool"] })));
    }
    git("switch", "main");
    crm.state = "closed";
    commit(toFiles(grant("unrelated")));
    await eventually(() => wiki.body).toMatch(/needs an edit.*no_such_tool.*`Grant\/extra`/s);
    expect(wiki.body).not.toContain("unrelated");

    commit(toFiles(grant("extra")));
    await eventually(() => wiki.body).toContain("may conflict");

    // Somebody merges by hand, which the forge does not notice.
    squash(repository, mail.branch);
    await eventually(() => mail.branch in repository.branches()).toBe(false);
    git("push", "origin", `:${wiki.branch}`);
    await world.admin("sync");
    await eventually(async () => (await shown()).pullRequests.map(({ url }) => url)).toEqual([docs.url]);
    expect(forge.pulls.map(({ state }) => state)).toEqual(["closed", "open", "closed", "closed"]);
    expect(docs.body).toBe("My own words.");
    expect(repository.branches()).toHaveProperty([crm.branch]);
    expect(await openedUrls(world)).toEqual(forge.pulls.map(({ url }) => url));
  });

  test("each tip gets one status that says what became of it", async () => {
    const { world, forge, repository, start } = await forged(kind, {
      env: { TOOLGRANT_PUBLIC_URL: "https://toolgrant.acme.example" },
    });
    const { git, commit } = repository;
    const hasStatus = (sha, ...statuses) => eventually(() => forge.statusesOf(sha)).toMatchObject(statuses);
    const first = git("rev-parse", "HEAD");
    const controller = await start("controller");
    const applied = { state: "success", description: "Applied.", context: "toolgrant/main" };
    await hasStatus(first, { ...applied, target_url: "https://toolgrant.acme.example/" });

    const broken = commit(toFiles(grant("broken", { tools: [`😀${"x".repeat(120)}`] })));
    await hasStatus(broken, {
      state: failed,
      description: expect.stringMatching(/^Refused: grants\/broken.yaml:.*…$/),
    });
    const inPart = commit({
      "grants/broken.yaml": null,
      "teams/web/stale.yaml": toYaml(grant("stale", { pins: { get_issue: `sha256:${"0".repeat(64)}` } })),
      "boundaries/support.yaml": toYaml(boundary("support", {})),
      "teams/support/grants.yaml": toYaml(grant("wide", { to: { everyone: true } })),
    });
    await hasStatus(inPart, {
      state: failed,
      description: "Applied in part. Stopped: teams/support/. Stale pins in: stale.",
    });
    expect((await world.run("doctor", "--repo", repository.url)).stdout).toMatch(
      /warning +repository .*teams.support/,
    );

    await controller.stop();
    const asked = forge.requests.length;
    await start("controller");
    await eventually(() => forge.requests.length).toBeGreaterThan(asked);
    git("reset", "--hard", first);
    const rewritten = commit({ "README.md": "Access.\n" });
    const untrusted = { description: expect.stringContaining("Not trusted: The branch was rewritten") };
    await hasStatus(rewritten, untrusted);
    await world.admin("sync", { acceptRewind: rewritten });
    await hasStatus(rewritten, untrusted, applied);
    expect(forge.statuses).toHaveLength(5);
  });
});

test("a forge that hangs or fails delays no sync and loses nothing, even over a restart", async () => {
  const { world, forge, repository, start, applied, shown, describeTool } = await forged("github");
  const gate = createGate();
  forge.intercept = () => gate.hold([502, "<html>Bad gateway</html>"]);
  const first = await start("controller");
  await gate.reached;
  const commits = [repository.git("rev-parse", "HEAD")];
  for (const name of ["one", "two"]) {
    commits.push(repository.commit(toFiles(grant(name))));
    await eventually(applied).toBe(commits.at(-1));
  }
  await first.stop();
  gate.open();

  const second = await start("controller");
  const proposal = await connect(await apiOf(world, second), "wiki");
  expect(proposal).toMatchObject({
    pullRequestUrl: null,
    pullRequest: { problem: expect.stringContaining("502") },
  });
  await describeTool("Second.");
  await eventually(() => openedUrls(world)).toEqual([null, null]);
  await eventually(async () => (await shown()).problems).toMatchObject(
    Array(2).fill({ code: "forge_unavailable" }),
  );
  expect((await world.run("status")).stdout).toMatch(/The pull requests of .* are behind.* HTTP 502/);
  expect((await world.run("doctor")).stdout).toMatch(/warning +forge +The commit statuses of .* HTTP 502/);
  expect(second.logs()).toContainEqual(expect.objectContaining({ loop: "statuses", level: "error" }));

  // The forge is back, but its first answers to new pull requests are lost.
  forge.intercept = ({ method, path }, answer) =>
    method === "POST" && path.endsWith("/pulls") ? answer() && [504, ""] : undefined;
  await eventually(shown).toMatchObject({
    pullRequests: [{ state: "open" }, { state: "open" }],
    problems: [],
  });
  expect(forge.pulls.map(({ branch }) => branch)).toEqual([proposal.branch, REFRESH]);
  expect(forge.statuses.map(({ sha }) => sha).sort()).toEqual(commits.sort());
  expect(await openedUrls(world)).toEqual([null, null, ...forge.pulls.map(({ url }) => url)]);
});

test("a pull request that is refused holds up no other, and a person's own words stay", async () => {
  const { world, forge, start, shown, describeTool } = await forged("gitlab");
  let lags = true;
  forge.intercept = ({ body }) => {
    if (body.title === "Connect wiki") return [403, "<html>Blocked by a firewall</html>"];
    if (body.title === undefined || !lags) return undefined;
    lags = false;
    return forge.noBranch;
  };
  const { branch } = await connect(await apiOf(world, await start("controller")), "wiki");
  await describeTool("Second.");
  await eventually(shown).toMatchObject({
    pullRequests: [{ branch: REFRESH }],
    problems: [{ message: expect.stringContaining(`For ${branch}:`) }],
  });

  const [refresh] = forge.pulls;
  const byHand = forge.addPull({ branch, body: "Opened by hand." });
  Object.assign(refresh, { title: "Draft: wait", body: `${refresh.body}\nA note.` });
  await describeTool("Third.");
  await eventually(() => refresh.body).toContain("Third.");
  await eventually(shown).toMatchObject({ pullRequests: [{}, { url: byHand.url }], problems: [] });
  expect(refresh.body).not.toContain("A note.");
  expect(forge.pulls).toMatchObject([{ title: "Draft: wait" }, { body: "Opened by hand." }]);
});

test("a status is named for its folder, and is given up after three days", async () => {
  const { world, forge, repository, start } = await forged("github");
  for (const days of [2, 4]) {
    await world.sql("insert into pending_statuses values ($1, 'success', 'Applied.', now() - $2::interval)", [
      `${days}daysold`,
      `${days} days`,
    ]);
  }
  await start("controller", "--path", "prod");

  await eventually(() => forge.statusesOf(repository.git("rev-parse", "HEAD"))).toMatchObject([
    {
      context: "toolgrant/main-prod",
      state: "failure",
      description: expect.stringContaining('no folder "prod"'),
    },
  ]);
  await eventually(() => world.sql("select revision from pending_statuses")).toEqual([]);
  expect(forge.statusesOf("2daysold")).toHaveLength(1);
  expect(forge.statusesOf("4daysold")).toEqual([]);
});

test("the token is reread, is shown nowhere, and its lack of rights is explained", async () => {
  const { world, forge, repository, start, shown, saveToken } = await forged("gitlab", {
    spawn: true,
    // The forge is on a private address, which Connectors may not reach.
    env: { TOOLGRANT_ALLOW_NETWORKS: "", TOOLGRANT_ALLOW_HTTP: "false" },
  });
  const doctor = async () =>
    (await world.run("doctor", "--repo", repository.url, "--forge", "gitlab")).stdout;
  forge.mayWrite = false;
  const controller = await start("controller");
  await eventually(shown).toMatchObject({ problems: [{ hint: expect.stringContaining("scope `api`") }] });
  expect(await doctor()).toMatch(/ok +forge +The token can read .*\nwarning +forge .* HTTP 403/);

  Object.assign(forge, { token: "second-forge-token", mayWrite: true });
  forge.intercept = ({ headers }) => [401, { message: `${headers.authorization} has expired` }];
  await world.admin("sync");
  await eventually(shown).toMatchObject({ problems: [{ message: expect.stringContaining("has expired") }] });
  const said = await doctor();
  expect(said).toMatch(/error +forge .* HTTP 401/);
  expect(said + JSON.stringify(await shown()) + controller.output).not.toContain("forge-token");

  forge.intercept = () => undefined;
  saveToken(forge.token);
  await world.admin("sync");
  await eventually(shown).toMatchObject({ problems: [] });
  expect(forge.statuses).toMatchObject([{ state: "success", ref: "main" }]);
});

test("a controller with --forge does not start without its settings", async () => {
  const { world, repository } = await forged("github");
  const refusal = async (...flags) => (await world.run("serve", "--forge", "github", ...flags)).stderr;

  expect(await refusal()).toContain("--forge needs a repository");
  delete world.env.TOOLGRANT_FORGE_URL;
  expect(await refusal("--repo", repository.url)).toContain("needs TOOLGRANT_FORGE_URL");
  delete world.env.TOOLGRANT_FORGE_TOKEN_FILE;
  expect(await refusal("--repo", repository.url)).toMatch(/TOOLGRANT_FORGE_TOKEN_FILE.*"Commit statuses"/s);
});
