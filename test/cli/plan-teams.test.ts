import { expect, test } from "vitest";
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
  repository.commit({ ...grantOf("b", "second"), "teams/a/z.yaml": toYaml(rogue) });
  expect((await run("validate")).code).toBe(1);

  expect(await check(grantOf("b", "third"))).toEqual({
    changes: ["create third"],
    stderr: expect.stringMatching(
      /^teams\/a\/wide.yaml:\d+:\d+ {2}warning {2}Already on origin\/main: Grant "wide"/,
    ),
  });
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
