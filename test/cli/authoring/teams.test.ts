import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { draftGrant } from "../../../src/control/authoring/grant.ts";
import { findWrittenObject } from "../../../src/control/authoring/objects.ts";
import { stageProposal } from "../../../src/control/proposals/stage.ts";
import { digestOf } from "../../../src/core/digest.ts";
import { compileFiles } from "../../support/compiled.ts";
import { toolgrant } from "../../support/in-process.ts";
import {
  connector,
  grant,
  policyTest,
  review,
  TRACKER_TOOLS,
  toFiles,
  toYaml,
} from "../../support/manifests.ts";
import { savedCatalog, workspace } from "./workspace.ts";

const READS = "--review tracker --tools get_issue --groups support";

function team(name) {
  const ceilings = [{ review: "tracker", tools: ["get_issue", "list_comments"], to: { groups: [name] } }];
  const spec = { paths: [`teams/${name}/`], ceilings };
  return {
    [`boundaries/${name}.yaml`]: toYaml({
      apiVersion: "toolgrant/v1",
      kind: "Boundary",
      metadata: { name },
      spec,
    }),
  };
}

const TEAMS = {
  ...toFiles(connector(), review()),
  ...team("support"),
  ...team("payments"),
  "teams/support/grants.yaml": toYaml(grant("support", { to: { groups: ["support"] } })),
  "teams/payments/grants.yaml": toYaml(grant("payments")),
};

/** What the payments team can get wrong, beside a stale pin and a Test that binds everybody. */
const MISTAKES = {
  ...toFiles(
    grant("stale", { pins: { get_issue: digestOf("older") } }),
    policyTest("no-comments", {
      caller: { groups: ["support"] },
      deny: [{ connector: "tracker", tool: "list_comments" }],
    }),
  ),
  "teams/payments/syntax.yaml": "spec: [\n",
  "teams/payments/wide.yaml": toYaml(grant("wide", { tools: ["create_issue"] })),
  "teams/payments/review.yaml": toYaml(review(), connector(), { ...review(), spec: {} }),
};

test("a Grant is edited where it is, and a new one goes in the folder that is named or stood in", async () => {
  const space = workspace({ ...TEAMS, ".toolgrant/schemas/grant.json": "{}" });
  const cwd = join(space.dir, "teams/support");
  const fileOf = async (command, from = space.dir) => {
    const { json, stderr } = await toolgrant([...command.split(" "), "--json"], { cwd: from, env: {} });
    return json.file ?? stderr;
  };
  mkdirSync(join(cwd, "empty"));

  expect(await fileOf("grant support --rate 5/minute")).toBe("teams/support/grants.yaml");
  expect(await fileOf("grant support --rate 6/minute", cwd)).toBe("teams/support/grants.yaml");
  expect(await fileOf(`grant a ${READS} --file teams/support`)).toBe("teams/support/a.yaml");
  expect(await fileOf(`grant a ${READS} --file teams/support`)).toBe("teams/support/a.yaml");
  expect(await fileOf(`grant b ${READS} --file grants.yaml`, cwd)).toBe("teams/support/grants.yaml");
  expect(await fileOf(`grant c ${READS}`, join(cwd, "empty"))).toBe("teams/support/empty/c.yaml");
  expect(await fileOf(`-C ../.. grant d ${READS}`, cwd)).toBe("teams/support/d.yaml");
  expect(await fileOf(`grant e ${READS}`)).toBe("grants/e.yaml");
  expect(space.read("teams/support/a.yaml")).toContain("$schema=../../.toolgrant/schemas/grant.json");
  await space.succeeds("validate");

  expect(await space.refuses(`grant payments ${READS} --file teams/support/`)).toContain(
    "teams/payments/grants.yaml",
  );
  for (const path of ["../out.yaml", ".github/f.yaml", "teams/suport"])
    expect(await space.refuses(`grant f ${READS} --file`, path)).toContain("--file cannot be");
});

test("a Grant outside its Boundary is refused in the words of validate", async () => {
  const space = workspace(TEAMS);

  const refusal = await space.refuses("grant support --tools get_issue,create_issue");

  const wider = grant("support", { tools: ["get_issue", "create_issue"], to: { groups: ["support"] } });
  space.write({ "teams/support/grants.yaml": toYaml(wider) });
  const [error] = (await space.run("validate --json")).json.diagnostics;
  expect(error.code).toBe("outside_boundary");
  expect(refusal).toContain(error.message);
});

test("commands work beside another team's mistakes, leave its files alone, and still heed the Tests", async () => {
  const space = workspace({ ...TEAMS, ...MISTAKES });
  const catalog = savedCatalog({ ...TRACKER_TOOLS, search: { inputSchema: { type: "object" } } });

  await space.succeeds(`grant more ${READS} --file teams/support/`);
  await space.succeeds("connect wiki --url https://mcp.wiki.example/mcp");
  await space.succeeds("review tracker --write search --update-grants --catalog", catalog);

  expect(space.spec("reviews/tracker.yaml").tools).toHaveProperty("search");
  expect(space.contents()).toMatchObject(MISTAKES);
  expect(await space.refuses("grant support --tools list_comments")).toContain('Test "no-comments"');
  expect(await space.refuses("grant support --everyone")).toContain('Boundary "support"');
});

test("a Review that drops a tool says which ceilings name it, and edits none", async () => {
  const space = workspace(TEAMS);

  const { stderr } = await space.succeeds(
    "review tracker --drop list_comments --update-grants --catalog",
    savedCatalog(TRACKER_TOOLS),
  );

  expect(stderr).toContain('The Boundary support has a ceiling for "list_comments"');
  expect(space.contents()).toMatchObject(team("support"));
});

test("a proposal is made beside another team's mistakes, and is refused for its own", async () => {
  const files = { ...TEAMS, ...MISTAKES };
  const config = compileFiles(files);
  const base = { files: config.files, readFile: async (file) => files[file] ?? "" };
  const tracker = findWrittenObject(config, "Review", "tracker");
  const granting = (tool) => [
    draftGrant(
      "new",
      { config, review: tracker.manifest },
      { review: "tracker", tools: [tool], to: { everyone: true } },
    ),
  ];

  const { texts } = await stageProposal(base, config, granting("get_issue"));

  expect([...texts]).toEqual([["grants/new.yaml", expect.stringContaining("pins:")]]);
  await expect(stageProposal(base, config, granting("list_comments"))).rejects.toThrow('Test "no-comments"');
  await expect(stageProposal(base, config, [{ before: tracker, after: undefined }])).rejects.toThrow(
    'The Boundary support has a ceiling for "get_issue", "list_comments"',
  );
});
