import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "toolgrant";
import { expect, onTestFinished, test } from "vitest";
import { invoke } from "../../src/control/operations/invoke.ts";
import { repositoryWorkspace } from "../../src/control/proposals/repository-workspace.ts";
import { parseGitRemote } from "../../src/io/git/remote.ts";
import { gitops } from "../controllers/gitops.ts";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { grant, policyTest, toFiles, toYaml } from "../support/manifests.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { CHECKOUT, restAt, SCOPE } from "./rest.ts";

const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

async function administered(options = {}) {
  const rig = await gitops(options);
  const { world, repository, applied } = rig;
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  return {
    ...rig,
    token,
    apiOf: ({ url }) => createClient({ url, token }),
    read: (file) => readFileSync(join(repository.dir, file), "utf8"),
    /** As a person would: squashed onto main. */
    async merge({ branch, commit }) {
      expect(repository.branches()[branch]).toBe(commit);
      repository.git("fetch", "origin", branch);
      repository.git("merge", "--squash", commit);
      await eventually(applied).toBe(repository.commit());
    },
  };
}

test("a server is tested, proposed, merged, called, refreshed, disabled and removed", async () => {
  const { world, repository, start, apiOf, merge, read } = await administered({
    spawn: true,
    env: { TOOLGRANT_SECRET_WIKI: "other" },
  });
  const wiki = await world.upstream({ headers: { authorization: "Bearer s3cret-wiki" } });
  world.secret("wiki", "s3cret-wiki");
  world.secret("loose", "readable by all");
  chmodSync(join(world.env.TOOLGRANT_SECRETS_DIR, "loose"), 0o644);
  const server = await start("serve", "--propose");
  const api = apiOf(server);
  const ana = await world.agent(server);
  const { origin } = new URL(wiki.url);
  const connector = { connector: "wiki", url: wiki.url, auth: { type: "bearer", secret: { file: "wiki" } } };

  expect((await api.secretList()).secrets.map(({ secret }) => secret)).toEqual([
    { file: "wiki" },
    { env: "WIKI" },
  ]);
  for (const sendSecretTo of [undefined, ["https://wiki.example"]]) {
    expect(await failure(api.connectorTest({ ...connector, sendSecretTo }))).toMatchObject({
      status: 409,
      code: "confirmation_needed",
      message: expect.stringContaining(origin),
    });
  }
  const pasted = await failure(
    api.configureExternalMcp({ ...connector, auth: { type: "bearer", secret: "s3cret-wiki" } }),
  );
  expect([pasted.status, pasted.message.includes("s3cret")]).toEqual([400, false]);
  expect(wiki.requests).toEqual([]);

  const confirmed = { ...connector, sendSecretTo: [origin] };
  const { digest, tools } = await api.connectorTest(confirmed);
  expect(tools.map(({ name }) => name)).toEqual(["create_issue", "get_issue", "list_comments"]);
  const proposal = await api.connectorPropose({
    ...confirmed,
    review: { digest, tools: [{ name: "get_issue", effect: "read" }, "create_issue"] },
    grant: { name: "wiki-reads", tools: ["get_issue", "create_issue"], to: { groups: ["payments"] } },
  });
  expect(proposal.plan.access).toMatchObject([
    { change: "gain", tool: "create_issue", effect: "write" },
    { change: "gain", tool: "get_issue", effect: "read" },
  ]);
  expect(refusalCode(await ana.call("wiki__get_issue", { key: "A" }))).toBe("not_granted");
  await merge(proposal);
  await eventually(ana.names).toContain("wiki__get_issue");
  expect((await ana.call("wiki__get_issue", { key: "A" })).isError).toBeFalsy();
  expect((await api.secretList()).secrets[0]).toEqual({ secret: { file: "wiki" }, origins: [origin] });
  expect((await api.connectorTest({ connector: "wiki" })).digest).toBe(digest);

  wiki.tools.get_issue.description = "Fetch one page.";
  delete wiki.tools.create_issue;
  expect(await failure(api.reviewExternalMcp({ connector: "wiki", digest }))).toMatchObject({
    status: 409,
    code: "catalog_changed",
  });
  const fresh = await api.discoverExternalMcp({ connector: "wiki" });
  await merge(await api.reviewExternalMcp({ connector: "wiki", digest: fresh.digest }));
  expect(read("grants/wiki-reads.yaml")).not.toContain("create_issue");
  await eventually(ana.list).toContainEqual(expect.objectContaining({ description: "Fetch one page." }));

  repository.commit({ "connectors/wiki.yaml": `# Ask the docs team.\n${read("connectors/wiki.yaml")}` });
  const disabling = await api.configureExternalMcp({
    connector: "wiki",
    enabled: false,
    reason: "Allow-Prune: yes",
  });
  expect(refusalCode(await ana.call("wiki__get_issue", { key: "A" }))).toBe("connector_disabled");
  expect((await failure(api.discoverExternalMcp({ connector: "wiki" }))).code).toBe("connector_disabled");
  await merge(disabling);
  expect(repository.git("log", "-1", "--format=%(trailers)", disabling.commit)).toBe(
    "Reason: Allow-Prune: yes\nProposed-by: root",
  );
  expect(read("connectors/wiki.yaml")).toMatch(/^# Ask the docs team\.\n.*enabled: false.*file: wiki/s);
  expect((await api.holdsList()).holds).toEqual([]);
  await merge(await api.configureExternalMcp({ connector: "wiki", enabled: true }));
  await eventually(ana.names).toContain("wiki__get_issue");
  expect(await api.configureExternalMcp({ connector: "wiki", enabled: true })).toMatchObject({
    branch: null,
    plan: { changes: [] },
  });

  await merge(await api.connectorRemove({ connector: "wiki" }));
  expect(repository.git("ls-files")).not.toContain("wiki");
  const { acts } = await api.history({ limit: 200 });
  expect(acts).toContainEqual(
    expect.objectContaining({
      by: "root",
      action: "connector_test",
      details: expect.objectContaining({ sendSecretTo: [origin] }),
    }),
  );
  expect(JSON.stringify(acts) + server.output + repository.git("log", "-p", "--all")).not.toContain("s3cret");
}, 120_000);

test("a controller that stands by proposes a Project's Grant, and revokes it even when git refuses", async () => {
  const { world, repository, start, apiOf, merge, token, applied } = await administered();
  repository.commit(toFiles(CHECKOUT));
  const leader = await start("serve");
  const standby = await start("controller");
  const api = apiOf(standby);
  expect(standby.output).toContain("stands by");
  const asked = { project: "checkout", connector: "tracker", ...SCOPE, tools: ["list_comments"] };

  const branches = repository.branches();
  for (const [change, status, code] of [
    [{ reviewDigest: `sha256:${"0".repeat(64)}` }, 409, "review_changed"],
    [{ pins: { list_comments: `sha256:${"0".repeat(64)}` } }, 409, "review_changed"],
    [{ name: "reads" }, 409, "name_taken"],
    [{ tools: ["list_coments"] }, 422, "invalid_config"],
    [{ roles: ["intern"] }, 422, "invalid_config"],
    [{ roles: undefined }, 400, "invalid_input"],
    [{ project: "billing" }, 404, "not_found"],
  ]) {
    expect(await failure(api.grantExternalMcp({ ...asked, ...change }))).toMatchObject({ status, code });
  }
  expect(repository.branches()).toEqual(branches);

  const { project, connector, ...body } = asked;
  const reply = await restAt(standby.url, token)(
    `POST /tools/mcp/projects/${project}/connectors/${connector}/grants`,
    body,
  );
  expect(reply.status).toBe(202);
  await merge(reply.json);
  const [{ name }] = (await api.externalMcpGrants({ project })).grants;
  const key = await api.runStart({ project, repository: "api", role: "implementer", stage: "implement" });
  const run = await world.agent(leader, { key });
  const call = async () => refusalCode(await run.call("tracker__list_comments", { key: "A" }));
  expect(await call()).toBeUndefined();

  const revoking = { project, grant: name, reason: "No longer needed" };
  expect((await failure(api.revokeExternalMcp({ ...revoking, grant: "reads" }))).status).toBe(404);
  const hook = join(repository.url, "hooks/pre-receive");
  writeFileSync(hook, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  expect(await failure(api.revokeExternalMcp(revoking))).toMatchObject({
    status: 502,
    message: expect.stringContaining("is now held"),
  });
  expect(await call()).toBe("revoked");
  writeFileSync(hook, "#!/bin/sh\n");

  const removal = await api.revokeExternalMcp(revoking);
  expect(removal.plan.changes).toMatchObject([{ action: "delete", name }]);
  await eventually(applied).toBe(repository.commit(toFiles(grant("unrelated"))));
  expect((await api.holdsList()).holds).toMatchObject([{ target: `grant/${name}`, until: "applied" }]);
  await merge(removal);
  expect((await api.holdsList()).holds).toEqual([]);
  expect(await call()).toBe("not_granted");
}, 120_000);

test("without a repository the reply holds the files, and nothing is written", async () => {
  const world = await createWorld();
  const scoped = (name) => grant(name, { to: { project: "checkout", ...SCOPE } });
  const shared = `\uFEFF# Checkout's.\n${toYaml(scoped("one"), scoped("two"))}`.replaceAll("\n", "\r\n");
  world.write({ "team.yaml": shared });
  const caller = { subject: "ana", groups: ["payments"] };
  const guard = policyTest("ana-reads", {
    caller,
    allow: [{ connector: "tracker", tool: "get_issue", arguments: { key: "A" } }],
  });
  await world.apply(...governing(await world.upstream()), CHECKOUT, grant("reads"), guard);
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const api = createClient({ url: (await world.start("controller", "--dir", ".")).url, token });
  const revoking = (grant) => ({ project: "checkout", grant, reason: "Done" });

  const fromDirectory = await api.revokeExternalMcp(revoking("two"));
  expect(fromDirectory).toMatchObject({ branch: null, commit: null, files: [{ path: "team.yaml" }] });
  expect(fromDirectory.files[0].content).toBe(shared.slice(0, shared.indexOf("---")));
  expect(readFileSync(join(world.dir, "team.yaml"), "utf8")).toBe(shared);
  const fromApplied = await world.admin("revoke_external_mcp", revoking("one"));
  expect(fromApplied.files[0].content.match(/name: \w+/g)).toEqual(["name: two"]);
  expect((await failure(api.connectorRemove({ connector: "tracker" }))).message).toContain(
    "tests/ana-reads.yaml",
  );

  const added = await api.configureExternalMcp({ connector: "code", template: "github" });
  expect(added.files).toEqual([
    { path: "connectors/code.yaml", content: expect.not.stringContaining("url") },
  ]);
  world.write({ "connectors/code.yaml": added.files[0].content });
  await eventually(async () => (await api.externalMcpCatalog()).connectors.length).toBe(2);
  const edited = await world.admin("configure_external_mcp", { connector: "code", description: "Ours" });
  expect(edited.plan.changes).toMatchObject([{ action: "update", name: "code", access: "neutral" }]);

  // A hold that somebody then asks for in its own right outlasts the proposal.
  await api.revoke({ target: "grant/two", reason: "Incident" });
  await api.restore({ target: "grant/one", reason: "A mistake" });
  world.write({ "team.yaml": fromDirectory.files[0].content });
  await eventually(async () => (await api.externalMcpGrants({ project: "checkout" })).grants).toMatchObject([
    { name: "one", held: false },
  ]);
  expect((await api.holdsList()).holds).toMatchObject([{ target: "grant/two", until: "restore" }]);
});

test("proposals made at once each get their own commit, inside the followed folder", async () => {
  const { control, actor } = (await (await createWorld()).client()).local;
  const repository = createRepository(temporaryFolder(), { format: "sha256" });
  const base = repository.commit({ "prod/.toolgrantignore": "connectors/hidden.yaml\n", "broken.yaml": "{" });
  const address = parseGitRemote(repository.url, "/");
  const workspace = repositoryWorkspace(control, {
    address,
    branch: "main",
    path: "prod",
    fetchTimeout: 60_000,
  });
  onTestFinished(() => workspace.close());
  const add = (connector) =>
    invoke({ ...control, workspace }, actor, "configure_external_mcp", {
      connector,
      url: "https://mcp.example/mcp",
    });

  const names = ["one", "two", "three"];
  const proposals = await Promise.all(names.map(add));
  repository.git("fetch", "origin");
  expect(
    proposals.map(({ branch }) => repository.git("diff", "--name-only", base, `origin/${branch}`)),
  ).toEqual(names.map((name) => `prod/connectors/${name}.yaml`));
  expect((await failure(add("hidden"))).code).toBe("cannot_write");
  const broken = repository.commit({ "prod/broken.yaml": "{" });
  expect((await failure(add("four"))).message).toMatch(/already invalid.*broken\.yaml/s);
  expect([repository.branches().main, Object.keys(repository.branches()).length]).toEqual([broken, 4]);
});
