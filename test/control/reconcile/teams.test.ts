// Several teams on one repository, with a real controller's sync, git and PostgreSQL.
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toolPins } from "../../../src/core/catalog/digests.ts";
import { compiled } from "../../support/compiled.ts";
import { boundary, connector, grant, policyTest, review, toFiles, toYaml } from "../../support/manifests.ts";
import { following } from "./following.ts";

const TEAMS = ["a", "b", "c"];
const TOOLS = ["get_issue", "list_comments", "create_issue"];
const grantOf = (team, name, spec = {}) =>
  grant(name, { to: { groups: [team] }, arguments: { key: { equals: "OK" } }, ...spec });
const callOf = (key) => ({ connector: "tracker", tool: "get_issue", arguments: { key } });
const CENTRAL = toFiles(
  connector(),
  review(),
  policyTest("guard", { caller: { groups: TEAMS }, deny: [callOf("SECRET")] }),
);

/** Each gives the files that break a team's folder. `taken` is the name of another team's Grant, if one is in force. */
const FAULTS = {
  garbage: (team) => ({ [`teams/${team}/grants.yaml`]: "{{{" }),
  syntax: (team, text) => ({
    [`teams/${team}/grants.yaml`]: `${text}---\n${toYaml(grantOf(team, `${team}-x`))}\t[`,
  }),
  unknownTool: (team) => extra(team, grantOf(team, `${team}-x`, { tools: ["nothing"] })),
  audience: (team) => extra(team, grantOf(team, `${team}-x`, { to: { everyone: true } })),
  letterCase: (team) => ({ [`Teams/${team.toUpperCase()}/x.yaml`]: toYaml(grantOf("all", `${team}-x`)) }),
  guard: (team) => extra(team, grantOf(team, `${team}-x`, { arguments: {} })),
  ownTest: (team) =>
    extra(team, policyTest(`${team}-x`, { caller: { groups: [team] }, allow: [callOf("NO")] })),
  review: (team) => extra(team, review()),
  boundary: (team) =>
    extra(team, { ...boundary(team), spec: { paths: ["boundarys", "teams"], ceilings: [] } }),
  name: (team, _, taken) => extra(team, taken ? grantOf(team, taken) : connector()),
};
const extra = (team, manifest) => ({ [`teams/${team}/x.yaml`]: toYaml(manifest) });

const team = fc.constantFrom(...TEAMS);
const tools = fc.oneof(fc.constant(["get_issue"]), fc.subarray(TOOLS, { minLength: 1, maxLength: 2 }));
const change = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({
      team,
      grants: fc.dictionary(fc.constantFrom("1", "2", "3"), tools, { minKeys: 1 }),
      fault: fc.option(fc.constantFrom(...Object.keys(FAULTS)), { freq: 2 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ team, ceiling: fc.subarray(TOOLS, { minLength: 2 }) }) },
);
const commit = fc.record({
  changes: fc.array(change, { minLength: 1, maxLength: 2 }),
  isBrokenOutside: fc.nat(7).map((n) => n === 7),
});

test("a broken folder never widens access, keeps a deleted Grant, or holds up another team", async () => {
  const { control, repository, pass, status } = await following();
  const state = Object.fromEntries(
    TEAMS.map((name) => [name, { ceiling: TOOLS, grants: {}, fault: null, inForce: {} }]),
  );
  const seen = { applied: 0, besideBroken: 0, kept: 0, deleted: 0, tightened: 0, refused: 0 };
  const faults = new Set();
  let written = {};

  const fitting = (name, grants) =>
    Object.entries(grants).filter(([, list]) => list.every((tool) => state[name].ceiling.includes(tool)));
  /** What a team keeps while its changes cannot be applied. A file of garbage deletes nothing. */
  const lastGood = (name) => {
    const { inForce, grants, fault } = state[name];
    return Object.fromEntries(fitting(name, inForce).filter(([id]) => fault === "garbage" || id in grants));
  };
  function filesOf(name) {
    const { ceiling, grants, fault } = state[name];
    const text = toYaml(
      ...Object.entries(grants).map(([id, list]) => grantOf(name, `${name}-${id}`, { tools: list })),
    );
    const [taken] = TEAMS.filter((other) => other !== name).flatMap((other) =>
      Object.keys(lastGood(other)).map((id) => `${other}-${id}`),
    );
    return {
      ...toFiles(boundary(name, { tools: ceiling })),
      [`teams/${name}/grants.yaml`]: text,
      ...FAULTS[fault]?.(name, text, taken),
    };
  }

  // One long history, against a model that says exactly which Grants are in force after each commit.
  async function check({ changes, isBrokenOutside }) {
    for (const { team: name, ...fields } of changes) Object.assign(state[name], fields);
    const files = Object.assign(
      { ...CENTRAL },
      ...TEAMS.map(filesOf),
      isBrokenOutside && { "x.yaml": "{{{" },
    );
    repository.commit({ ...Object.fromEntries(Object.keys(written).map((file) => [file, null])), ...files });
    written = files;
    expect(await pass()).toBe(isBrokenOutside ? "invalid_revision" : "applied");

    const broken = TEAMS.filter((name) => {
      const { fault, grants } = state[name];
      return fault !== null || fitting(name, grants).length < Object.keys(grants).length;
    });
    for (const name of TEAMS) {
      const { inForce: before, grants, fault } = state[name];
      const isStopped = isBrokenOutside || broken.includes(name);
      state[name].inForce = isStopped ? lastGood(name) : grants;
      if (!isStopped && changes.some((one) => one.team === name))
        seen[broken.length > 0 ? "besideBroken" : "applied"]++;
      for (const id of isStopped ? Object.keys(before) : [])
        seen[id in state[name].inForce ? "kept" : id in grants ? "tightened" : "deleted"]++;
      if (fault && !isBrokenOutside) faults.add(fault);
    }
    const { policy, holds } = await control.states.fresh();
    const actual = policy.grants
      .filter(({ grant }) => !holds.has(`grant/${grant.metadata.name}`))
      .map(
        ({ grant: { metadata, spec } }) =>
          `${metadata.name} ${spec.to.groups} ${spec.tools.map(({ name }) => name)}`,
      );
    const expected = TEAMS.flatMap((name) =>
      Object.entries(state[name].inForce).map(([id, list]) => `${name}-${id} ${name} ${list.toSorted()}`),
    );
    expect(actual, JSON.stringify(state)).toEqual(expected);
    if (isBrokenOutside) seen.refused++;
    else
      expect((await status()).unapplied.map(({ name }) => name)).toEqual(
        broken.map((name) => `teams/${name}/`),
      );
  }

  await check({ changes: [], isBrokenOutside: false });
  await fc.assert(fc.asyncProperty(commit, check), { seed: 18, numRuns: 150, endOnFailure: true });
  expect([...faults].sort()).toEqual(Object.keys(FAULTS).sort());
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(0);
}, 300_000);

test("status, drift and the records say what was left out, once, until it is mended", async () => {
  const { world, repository, pass, controller, status, live } = await following();
  const [reviewed] = compiled(connector(), review()).objects.filter(
    ({ manifest }) => manifest.kind === "Review",
  );
  const pins = Object.fromEntries(
    ["get_issue", "list_comments"].map((tool) => [tool, toolPins(reviewed.manifest).get(tool)]),
  );
  const pinned = grant("pinned", { tools: Object.keys(pins), pins });
  const needed = policyTest("needed", { caller: { groups: ["payments"] }, allow: [callOf("OK")] });
  const good = {
    ...CENTRAL,
    ...toFiles(boundary("a", {}), pinned, needed),
    "teams/a/grants.yaml": toYaml(grantOf("a", "reads")),
  };
  repository.commit(good);
  expect(await pass()).toBe("applied");

  const changed = review();
  changed.spec.tools.get_issue.accept = ["image", "text"];
  const wide = grantOf("a", "writes", { tools: ["create_issue"] });
  repository.commit({ ...toFiles(changed, grant("new", { to: { groups: ["x"] } })), ...extra("a", wide) });
  expect(await pass()).toBe("applied");
  const tip = repository.commit({ "README.md": "Unrelated." });
  expect(await (await controller()).pass()).toBe("applied");

  expect(await live()).toEqual(["new", "pinned", "reads"]);
  const { access } = await world.admin("access");
  expect(access.filter((row) => row.grant === "pinned").map(({ tool }) => tool)).toEqual(["list_comments"]);
  expect(await status()).toMatchObject({
    appliedRevision: tip,
    problem: null,
    unapplied: [
      { code: "folder_stopped", name: "teams/a/", hint: expect.stringContaining("stay in force: reads.") },
      { code: "stale_pin", name: "pinned", diagnostics: [{ file: "grants/pinned.yaml" }] },
    ],
    warnings: [
      expect.stringContaining("teams/a/ has 1 error"),
      expect.stringContaining('does not give "get_issue"'),
    ],
  });
  const { stdout } = await world.run("status");
  expect(stdout).toMatch(/Not applied\n {2}teams\/a\/ has 1 error/);
  expect(stdout).not.toContain("Warnings");
  const { drift } = await world.admin("drift");
  expect(drift.map(({ kind, name }) => `${kind} ${name}`)).toEqual(["Folder teams/a/", "Grant pinned"]);
  const events = await world.sql("select body from events where kind = 'system'");
  expect(events.map(({ body }) => JSON.parse(body).sync.problem.code)).toEqual([
    "folder_stopped",
    "stale_pin",
  ]);

  repository.commit({ ...good, "teams/a/x.yaml": null });
  expect(await pass()).toBe("applied");
  expect(await status()).toMatchObject({ unapplied: [], warnings: [] });
});

test("a pin that is moved in a stopped folder waits for that folder, and status says so", async () => {
  const { repository, pass, status } = await following();
  const pinnedTo = (reviewed) => {
    const { manifest } = compiled(connector(), reviewed).objects.find(
      (one) => one.manifest.kind === "Review",
    );
    const pins = { get_issue: toolPins(manifest).get("get_issue") };
    return { ...toFiles(reviewed), "teams/a/grants.yaml": toYaml(grantOf("a", "reads", { pins })) };
  };
  repository.commit({ ...CENTRAL, ...toFiles(boundary("a", {})), ...pinnedTo(review()) });
  expect(await pass()).toBe("applied");

  const changed = review();
  changed.spec.tools.get_issue.accept = ["image", "text"];
  repository.commit({ ...pinnedTo(changed), "teams/a/x.yaml": "{{{" });
  expect(await pass()).toBe("applied");

  expect((await status()).unapplied).toMatchObject([
    { code: "folder_stopped", name: "teams/a/" },
    { code: "stale_pin", name: "reads", hint: expect.stringContaining("Its folder has errors") },
  ]);
  repository.commit({ "teams/a/x.yaml": null });
  expect(await pass()).toBe("applied");
  expect((await status()).unapplied).toEqual([]);
});

test("a stopped folder is reported even if the database failed just after the apply", async () => {
  const { world, repository, pass, status } = await following();
  repository.commit({ ...CENTRAL, ...toFiles(boundary("a", {})), "teams/a/grants.yaml": "{{{" });
  await world.sql("alter table sync add constraint failing check (unapplied is null)");
  expect(await pass().catch(() => "failed")).not.toBe("applied");
  await world.sql("alter table sync drop constraint failing");

  await pass();

  expect(await status()).toMatchObject({
    unapplied: [{ name: "teams/a/" }],
    warnings: [expect.stringContaining("teams/a/ has")],
  });
});

test("a team may delete most of the objects, and a folder called .. leads nowhere", async () => {
  const { repository, pass, live } = await following();
  const many = Array.from({ length: 30 }, (_, n) => grantOf("a", `g${n}`));
  repository.commit({ ...CENTRAL, ...toFiles(boundary("a", {})), "teams/a/grants.yaml": toYaml(...many) });
  expect(await pass()).toBe("applied");
  repository.commit({ "teams/a/grants.yaml": toYaml(many[0]) });
  expect(await pass()).toBe("applied");

  // No checkout can have teams/a/../x.yaml, but git stores it.
  const { git, dir, env } = repository;
  const store = (args, input) => execFileSync("git", args, { cwd: dir, env, input, encoding: "utf8" }).trim();
  const treeWith = (from, name, tree) => {
    const others = git("ls-tree", from)
      .split("\n")
      .filter((line) => !line.endsWith(`\t${name}`));
    return store(["mktree"], `${[...others, `040000 tree ${tree}\t${name}`].join("\n")}\n`);
  };
  const blob = store(["hash-object", "-w", "--stdin"], toYaml(grantOf("all", "wide")));
  const stepped = treeWith("HEAD:teams/a", "..", store(["mktree"], `100644 blob ${blob}\tx.yaml\n`));
  const root = treeWith("HEAD", "teams", treeWith("HEAD:teams", "a", stepped));
  git("push", "origin", `${git("commit-tree", root, "-p", "HEAD", "-m", "Step out")}:main`);
  expect(await pass()).toBe("applied");
  expect(await live()).toEqual(["g0"]);
});
