import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { temporaryFolder } from "../../support/folders.ts";
import { workspace } from "./workspace.ts";

const example = (file) =>
  readFileSync(new URL(`../../../config-examples/ci/${file}`, import.meta.url), "utf8");

test("the scaffold validates, has owners for every kind, and its schema hints lead to files", async () => {
  const space = workspace();

  const { stderr } = await space.succeeds("init");
  await space.succeeds("connect tracker --url https://mcp.tracker.example/mcp");

  expect((await space.succeeds("validate --json")).json).toEqual({
    valid: true,
    objects: 1,
    diagnostics: [],
  });
  expect(stderr).toContain("Replace @REPLACE-ME/security");
  for (const folder of [
    "connectors",
    "reviews",
    "grants",
    "boundaries",
    "tests",
    "projects",
    "issuers",
    "sinks",
  ]) {
    expect(space.read("CODEOWNERS").split(`\n/${folder}/ @REPLACE-ME/security`)).toHaveLength(2);
  }
  const schemas = Object.keys(JSON.parse(space.read(".vscode/settings.json"))["yaml.schemas"]);
  expect(schemas.map((file) => JSON.parse(space.read(file)).title)).toEqual([
    "Connector",
    "Review",
    "Grant",
    "Boundary",
    "Project",
    "Issuer",
    "Sink",
    "Test",
  ]);
  const [, modeline] = /\$schema=(.*)/.exec(space.read("connectors/tracker.yaml"));
  expect(JSON.parse(space.read(join("connectors", modeline))).title).toBe("Connector");
  expect(space.read(".github/workflows/toolgrant.yml")).toBe(example("github/toolgrant.yml"));
});

test("it overwrites nothing, and says what it kept", async () => {
  const mine = { ".github/CODEOWNERS": "* @me\n", ".toolgrantignore": "mine/\n" };
  const space = workspace(mine);

  const first = await space.succeeds("init --json");
  const second = await space.succeeds("init --json");

  expect(first.json.kept.sort()).toEqual(Object.keys(mine));
  expect(space.contents()).toMatchObject(mine);
  expect(space.contents()).not.toHaveProperty("CODEOWNERS");
  expect(second.json.created).toEqual([]);
  expect((await space.succeeds("init --ci gitlab --json")).json.created).toContain("CODEOWNERS");
});

test("in a repository's subfolder, owners and CI use the path from its root", async () => {
  const space = workspace({ ".git/HEAD": "" });

  const { stderr } = await space.succeeds(
    "-C ops/access init --ci gitlab --owners @acme/security,ana@acme.example",
  );

  expect(space.read("ops/access/CODEOWNERS")).toContain(
    "\n/ops/access/grants/ @acme/security ana@acme.example\n",
  );
  expect(parse(space.read("ops/access/.gitlab-ci.yml")).variables.CONFIG_DIR).toBe("ops/access");
  expect(stderr).toContain("Move CODEOWNERS, .gitlab-ci.yml from ops/access/");
  expect(stderr).toContain("Next: toolgrant -C ops/access connect");
});

test("for Gitea it writes a workflow, and owners as regular expressions", async () => {
  const space = workspace({ ".git/HEAD": "", ".github/CODEOWNERS": "* @old\n" });
  const rules = (file) => space.read(file).match(/^[^#\n].*/gm);

  await space.succeeds("init --ci gitea --owners @acme/security");
  await space.succeeds("init --ci gitea --owners @ana -C", "ops/v1.2 access");

  expect(space.read(".gitea/workflows/toolgrant.yml")).toBe(example("gitea/toolgrant.yml"));
  expect(rules("CODEOWNERS")).toEqual([".* @acme/security"]);
  expect(rules("ops/v1.2 access/CODEOWNERS")).toEqual([
    String.raw`ops/v1\\.2\ access/.* @ana`,
    "CODEOWNERS @ana",
    String.raw`\\.gitea/.* @ana`,
  ]);
  expect(await space.refuses("init --ci gitea --owners ana@acme.example")).toContain("e-mail");
});

test("a bad owner or a symlinked folder stops it before any file is written", async () => {
  const space = workspace();
  const elsewhere = temporaryFolder();

  expect(await space.refuses("init --owners security")).toContain('not "security"');
  symlinkSync(elsewhere, join(space.dir, ".github"));
  expect(await space.refuses("init")).toContain('".github" is a symlink');
  expect(readdirSync(elsewhere)).toEqual([]);
});
