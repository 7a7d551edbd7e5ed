import { expect, test } from "vitest";
import { toolPins } from "../../src/core/catalog/digests.ts";
import { normalise } from "../../src/core/manifest/normalise.ts";
import { writeFiles } from "../support/files.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { toolgrant } from "../support/in-process.ts";
import { boundary, connector, grant, policyTest, review, toFiles, toYaml } from "../support/manifests.ts";

const grantOf = (team, name, spec = {}) => ({
  [`teams/${team}/${name}.yaml`]: toYaml(grant(name, { to: { groups: [team] }, ...spec })),
});

test("a pull request answers for its own errors, not for a folder that is broken on its base", async () => {
  const repository = createRepository(temporaryFolder());
  const run = (...args) => toolgrant(args, { cwd: repository.dir });
  async function check(files) {
    writeFiles(repository.dir, files);
    const { code, stdout, stderr } = await run("plan", "--against", "origin/main", "--json");
    repository.git("checkout", ".");
    repository.git("clean", "--force");
    const changes = code === 0 && JSON.parse(stdout).changes.map(({ action, name }) => `${action} ${name}`);
    return { changes, stderr };
  }
  const central = toFiles(connector(), review(), boundary("a", {}), boundary("b", {}));
  repository.commit({ ...central, ...grantOf("a", "old"), ...grantOf("b", "first") });
  repository.commit({ ...grantOf("a", "wide", { tools: ["create_issue"] }), ...grantOf("a", "waiting") });
  const rogue = { ...boundary("rogue"), spec: { paths: ["boundarys"], ceilings: [] } };
  const copy = grant("first", { to: { groups: ["a"] } });
  repository.commit({ ...grantOf("b", "second"), "teams/a/z.yaml": toYaml(rogue, copy) });
  expect((await run("validate")).code).toBe(1);

  expect(await check(grantOf("b", "third"))).toEqual({
    changes: ["create third"],
    stderr: expect.stringMatching(
      /^teams\/a\/wide.yaml:\d+:\d+ {2}warning {2}Already on origin\/main: Grant "wide"/,
    ),
  });
  // The error for a's copy of the name gives the line of b's Grant.
  const [[file, first]] = Object.entries(grantOf("b", "first", { rate: "5/minute" }));
  expect(await check({ [file]: `# One line down\n${first}` })).toMatchObject({ changes: ["update first"] });
  expect(await check({ "teams/a/old.yaml": null })).toMatchObject({ changes: ["delete old"] });
  expect(await check({ ...grantOf("a", "wide"), "teams/a/z.yaml": null })).toEqual({
    changes: ["create waiting", "create wide"],
    stderr: "",
  });

  const call = { connector: "tracker", tool: "create_issue" };
  const failing = {
    "teams/b/test.yaml": toYaml(policyTest("writes", { caller: { groups: ["b"] }, allow: [call] })),
  };
  for (const mistake of [failing, grantOf("b", "third", { to: { everyone: true } }), { "x.yaml": "{{{" }])
    expect(await check(mistake)).toEqual({ changes: false, stderr: expect.stringMatching(/ {2}error {2}/) });
});

test("a tool can be reviewed again while a broken folder keeps a Grant that pins it", async () => {
  const repository = createRepository(temporaryFolder());
  const pinnedTo = (one) => ({
    ...toFiles(one),
    ...grantOf("a", "reads", { pins: { get_issue: toolPins(normalise(one)).get("get_issue") } }),
  });
  repository.commit({ ...toFiles(connector(), boundary("a", {})), ...pinnedTo(review()) });
  repository.commit({ "teams/a/x.yaml": "{{{" });
  const changed = review();
  changed.spec.tools.get_issue.accept = ["image", "text"];
  writeFiles(repository.dir, pinnedTo(changed));

  const { code, json } = await toolgrant(["plan", "--against", "HEAD", "--json"], { cwd: repository.dir });

  expect(code).toBe(0);
  expect(json.changes).toMatchObject([{ kind: "Review" }]);
  expect(json.access).toMatchObject([{ change: "loss", tool: "get_issue" }]);
});
