// What ties a proposal to the configuration that its author saw, and what it says before and after it is pushed.
import { createClient } from "toolgrant";
import { expect, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { connector, grant, toFiles } from "../support/manifests.ts";
import { eventually, governing } from "../support/world.ts";

const TRACKER = { connector: "tracker" };

/** `arrange` makes the first commit, if the usual one will not do. */
async function serving({ arrange, flags = [] } = {}) {
  const rig = await gitops({ empty: arrange !== undefined });
  const { world, repository, start, applied } = rig;
  arrange?.(rig);
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const api = createClient({ url: (await start("serve", ...flags)).url, token });
  await eventually(applied).toBe(repository.git("rev-parse", "HEAD"));
  await eventually(rig.connector).toMatchObject({ state: "connected" });
  function fetched({ branch, commit }) {
    repository.git("fetch", "origin", branch);
    return commit;
  }
  return {
    ...rig,
    api,
    digest: (await api.connectorTest(TRACKER)).digest,
    branches: () => Object.keys(repository.branches()),
    message: (proposal) => repository.git("log", "-1", "--format=%B", fetched(proposal)),
    /** With the message that git suggests, which indents the squashed commit's own. */
    squash(proposal) {
      repository.git("merge", "--squash", fetched(proposal));
      repository.git("commit", "--no-edit");
      return repository.push();
    },
  };
}

test("a proposal is refused if its source has changed, but not for other commits, and a dry run does nothing", async () => {
  const { api, world, repository, tracker, digest, branches } = await serving();
  await world.admin("suspend", { reason: "So that git is ahead of what is applied" });
  const { digest: sourceDigest, ...source } = await api.connectorSource(TRACKER);
  const free = await api.connectorSource({ connector: "wiki" });
  expect(source).toMatchObject({
    commit: repository.branches().main,
    connector: { spec: { url: tracker.url } },
    review: { tools: { get_issue: { effect: "read" } } },
    grants: [{ name: "reads", tools: ["get_issue"] }],
  });
  expect(free).toMatchObject({ connector: null, review: null, grants: [] });
  const review = { digest, tools: ["list_comments"] };
  const proposals = (more) => [
    () => api.connectorPropose({ ...TRACKER, review, sourceDigest, ...more }),
    () => api.reviewExternalMcp({ ...TRACKER, ...review, sourceDigest, ...more }),
    () => api.connectorRemove({ ...TRACKER, sourceDigest, ...more }),
    () => api.configureExternalMcp({ ...TRACKER, description: "Issues", sourceDigest, ...more }),
  ];

  repository.commit({
    ...toFiles(connector("wiki", { url: "https://wiki.example/mcp" })),
    "README.md": "Hello",
  });
  const previews = [];
  for (const propose of proposals({ dryRun: true })) previews.push(await propose());
  expect(previews.map(({ branch, plan }) => [branch, plan.access.map(({ change }) => change)])).toEqual([
    [null, ["loss"]],
    [null, ["loss"]],
    [null, ["loss"]],
    [null, []],
  ]);
  await api.configureExternalMcp({ ...TRACKER, enabled: false, dryRun: true });
  expect((await api.holdsList()).holds).toEqual([]);

  const changed = { status: 409, code: "source_changed" };
  await expect(
    api.connectorPropose({ connector: "wiki", url: tracker.url, review, sourceDigest: free.digest }),
  ).rejects.toMatchObject(changed);
  repository.commit(toFiles(grant("support-reads", { to: { groups: ["support"] } })));
  for (const propose of proposals()) await expect(propose()).rejects.toMatchObject(changed);
  expect(branches()).toEqual(["main"]);

  repository.commit({
    "connectors/wiki.yaml":
      "apiVersion: toolgrant/v1\nkind: Connector\nmetadata: { name: wiki }\nspec: { url: 7 }\n",
  });
  await expect(api.connectorSource({ connector: "wiki" })).rejects.toMatchObject({ code: "invalid_config" });
}, 120_000);

test("a commit's subject says what changes, and a Review holds only what was said of its server", async () => {
  const { api, world, digest, tracker, message, squash } = await serving();
  const subject = async (proposing) => message(await proposing).split("\n")[0];
  const propose = (fields) => api.connectorPropose({ ...TRACKER, review: { digest }, ...fields });
  const toSupport = { tools: ["get_issue"], to: { groups: ["support"] } };
  const tools = async () => (await api.connectorSource(TRACKER)).review.tools;

  expect([
    await subject(propose({ connector: "copy", url: tracker.url, review: { digest, tools: ["get_issue"] } })),
    await subject(propose({ grant: toSupport })),
    await subject(propose({ review: { digest, tools: ["get_issue"] } })),
    await subject(propose({ description: "Issues", maxToolRounds: 2, grant: toSupport })),
    await subject(api.configureExternalMcp({ ...TRACKER, description: "Issues" })),
  ]).toEqual([
    "Connect copy",
    "Grant tracker to groups support",
    "Review the tools of tracker",
    "Change the description and maxToolRounds of tracker, and grant it to groups support",
    "Change the description of tracker",
  ]);

  const expired = await propose({ grant: { ...toSupport, expires: "2020-01-01" }, dryRun: true });
  expect([expired.warnings, expired.plan.access]).toEqual([[expect.stringContaining("has expired")], []]);

  squash(await propose({ review: { digest, tools: [{ name: "get_issue", as: "issue" }, "list_comments"] } }));
  expect((await tools()).get_issue).toMatchObject({ as: "issue", effect: "read" });
  const moved = [
    { name: "get_issue", as: null },
    { name: "list_comments", effect: "read" },
  ];
  squash(await propose({ url: (await world.upstream()).url, review: { digest, tools: moved } }));
  expect(Object.values(await tools()).map(({ effect, as }) => [effect, as])).toEqual([
    ["write", undefined],
    ["read", undefined],
  ]);

  await expect(
    propose({ connector: "copy", url: tracker.url, review: { digest, tools: [] } }),
  ).rejects.toThrow("A new Review needs its tools.");
}, 120_000);

test("the trailer is added only where the prune guard needs it, and survives a squash merge", async () => {
  const inProd = (...manifests) =>
    Object.fromEntries(Object.entries(toFiles(...manifests)).map(([path, text]) => [`prod/${path}`, text]));
  const grants = Array.from({ length: 20 }, (_, index) => grant(`team-${index}`));
  const { api, world, repository, digest, applied, message, squash } = await serving({
    arrange: ({ repository, tracker }) => repository.commit(inProd(...governing(tracker), ...grants)),
    flags: ["--path", "prod"],
  });

  const small = await api.configureExternalMcp({ ...TRACKER, description: "Issues", allowPrune: true });
  expect([small.pruneGuard, message(small).includes("Allow-Prune")]).toEqual([undefined, false]);
  const unconfirmed = await api.reviewExternalMcp({ ...TRACKER, digest, tools: [] });
  expect(unconfirmed.pruneGuard).toEqual({ removed: 20, of: 22, allowed: false });
  expect(message(unconfirmed)).not.toContain("Allow-Prune");

  // The guard compares with what is applied, and objects that are only in git do not make a removal smaller.
  await world.admin("suspend", { reason: "So that git is ahead of what is applied" });
  const spares = Array.from({ length: 30 }, (_, index) =>
    connector(`spare-${index}`, { url: "https://a.example/mcp" }),
  );
  repository.commit(inProd(...spares));
  expect((await api.connectorRemove({ ...TRACKER, dryRun: true })).pruneGuard).toMatchObject({
    removed: 22,
    of: 22,
  });
  repository.git("revert", "--no-edit", "HEAD");
  repository.push();
  await world.admin("resume");

  // This also leaves no file in the folder that the controller follows.
  const removal = await api.connectorRemove({ ...TRACKER, allowPrune: true, reason: "As follows:" });
  expect(removal.pruneGuard).toEqual({ removed: 22, of: 22, allowed: true });
  await eventually(applied).toBe(squash(removal));
  expect((await api.status()).connectors).toEqual([]);
}, 120_000);
