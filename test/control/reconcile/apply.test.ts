import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../support/folders.ts";
import { createRepository } from "../../support/git.ts";
import { toolgrant } from "../../support/in-process.ts";
import { connector, grant, review, toFiles, toYaml } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { createWorld } from "../../support/world.ts";

// Disabled, so that nothing is dialled.
const BASE = [connector("tracker", { enabled: false }), review()];
const grants = (count) => Array.from({ length: count }, (_, n) => grant(`g${n}`));
const namesIn = async (world) =>
  (await world.admin("applied")).objects.map(({ manifest }) => manifest.metadata.name).sort();
const errorOf = async (world, ...args) => {
  const { code, json } = await world.run(...args, "--json");
  return [code, json.error?.code];
};

test("a second apply, or one after files have moved, makes no generation", async () => {
  const world = await createWorld();
  const first = await world.apply(...BASE, grant());
  world.write({ grants: null, "teams/a.yml": `# Moved.\n${toYaml(grant())}` });

  expect(await world.apply()).toMatchObject({
    applied: false,
    changes: [],
    generation: first.appliedGeneration,
  });
  expect((await world.admin("history")).generations).toHaveLength(1);
});

test("a file that has only moved is shown in its new place by a process that is already running", async () => {
  const world = await createWorld();
  await world.apply(...BASE, grant());
  const placeOf = async () =>
    (await world.admin("explain", { connector: "tracker", tool: "get_issue", groups: ["payments"] })).grants;
  expect(await placeOf()).toMatchObject([{ file: "grants/reads.yaml", line: 1 }]);

  world.write({ grants: null, "teams/a.yml": `# Moved.\n${toYaml(grant())}` });
  await world.apply();

  expect(await placeOf()).toMatchObject([{ file: "teams/a.yml", line: 2 }]);
});

test("bad input gets every error at once, and changes nothing", async () => {
  const world = await createWorld();
  await world.apply(...BASE, grant());
  world.write({ "grants/reads.yaml": null });
  world.put(grant("a", { tools: ["get_isue"] }), grant("b", { rate: "60/minute" }), grant("fine"));

  const { code, stderr } = await world.run("apply", "--yes");

  expect(code).toBe(1);
  expect(stderr).toMatch(/grants\/a.yaml:8:\d+ .*Did you mean "get_issue".*grants\/b.yaml:\d+:\d+ .*rate/s);
  expect(await namesIn(world)).toEqual(["reads", "tracker", "tracker"]);
});

test("without a terminal, apply needs --yes", async () => {
  const world = await createWorld();
  world.put(...BASE);

  expect(await errorOf(world, "apply")).toEqual([1, "confirmation_needed"]);
  expect((await world.run("plan", "--detailed-exitcode")).code).toBe(2);
});

test("removing everything, or over half of twenty, needs --allow-prune; a missing folder is not empty", async () => {
  const world = await createWorld();
  await world.apply(...BASE, ...grants(18));
  world.write({ grants: null });
  world.put(...grants(7));
  expect(await errorOf(world, "apply", "--yes")).toEqual([1, "prune_guard"]);
  await world.apply(...grants(8));

  expect(await errorOf(world, "-C", "missing", "apply", "--yes", "--allow-prune")).toEqual([
    1,
    "source_unreadable",
  ]);
  world.write({ grants: null, reviews: null, connectors: null });
  expect(await errorOf(world, "apply", "--yes")).toEqual([1, "prune_guard"]);
  expect(await namesIn(world)).toHaveLength(10);
  await world.json("apply", "--yes", "--allow-prune");
  expect(await namesIn(world)).toEqual([]);
});

test("a saved plan applies what was planned, and is refused once edited or overtaken", async () => {
  const world = await createWorld();
  const [saved, edited] = ["saved", "edited"].map((name) => join(temporaryFolder(), name));
  world.put(...BASE, grant());
  await world.json("plan", "--out", saved);
  world.put(grant("later"));
  writeFileSync(edited, readFileSync(saved, "utf8").replaceAll('"payments"', '"everybody"'));

  expect(await errorOf(world, "apply", "--plan", edited)).toEqual([1, "invalid_plan"]);
  await world.json("apply", "--plan", saved);
  expect(await namesIn(world)).toEqual(["reads", "tracker", "tracker"]);
  expect(await errorOf(world, "apply", "--plan", saved)).toEqual([1, "plan_stale"]);

  await world.json("plan", "--out", saved);
  await world.admin("revoke", { target: "grant/reads", reason: "incident" });
  expect(await errorOf(world, "apply", "--plan", saved)).toEqual([1, "plan_stale"]);
});

test.runIf(hasPostgres)("applies that race on a new database each land whole", async () => {
  const world = await createWorld();
  const sets = ["a", "b", "c", "d"].map((team) => [...BASE, grant(`${team}1`), grant(`${team}2`)]);

  const results = await Promise.all(
    sets.map((set) =>
      toolgrant(["apply", "--yes"], { cwd: temporaryFolder(toFiles(...set)), env: world.env }),
    ),
  );

  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect((await namesIn(world)).join()).toMatch(/^([a-d])1,\1[2],tracker,tracker$/);
  expect((await world.admin("history")).generations).toHaveLength(4);
});

test("plan --against reads git alone: no database, secret or upstream", async () => {
  const world = await createWorld();
  const tracker = await world.upstream();
  const { dir, commit } = createRepository(temporaryFolder());
  const inProd = (...manifests) => ({ "prod/all.yaml": toYaml(...manifests) });
  const auth = { type: "bearer", secret: { file: "absent" } };
  const base = [connector("tracker", { url: tracker.url, auth }), review("tracker", { url: tracker.url })];
  const empty = commit({ "README.md": "Access.\n" });
  commit(inProd(...base, grant()));
  commit(inProd(...base, grant("reads", { tools: ["get_issue", "create_issue"] })));
  const home = join(dir, "state");
  const env = {
    ...world.env,
    TOOLGRANT_HOME: home,
    TOOLGRANT_DATABASE_URL: tracker.url.replace("http", "postgres"),
  };
  const against = async (ref) =>
    (await toolgrant(["-C", "prod", "plan", `--against=${ref}`, "--json"], { cwd: dir, env })).json;

  expect((await against("HEAD~1")).changes).toMatchObject([
    { action: "update", name: "reads", access: "widens" },
  ]);
  expect((await against(empty)).changes.map(({ action }) => action)).toEqual(["create", "create", "create"]);
  for (const ref of ["nowhere", "--output=x", "HEAD\nHEAD"])
    expect((await against(ref)).error.code).toBe("unknown_ref");
  expect(await errorOf(world, "plan", "--against", "HEAD")).toEqual([1, "git_failed"]);
  expect(tracker.connections).toBe(0);
  expect(existsSync(home)).toBe(false);
});

test("apply records the commit that it came from, and says when the files differ from it", async () => {
  const world = await createWorld();
  const { dir, commit } = createRepository(temporaryFolder());
  const id = commit(toFiles(...BASE));
  await world.json("-C", dir, "apply", "--yes");
  writeFileSync(join(dir, "new.yaml"), toYaml(grant()));
  await world.json("-C", dir, "apply", "--yes");

  expect((await world.admin("history")).generations.map(({ revision }) => revision)).toEqual([
    `${id}-dirty`,
    id,
  ]);
});

test("the plan that repairs a broken base shows what that base was going to change", async () => {
  const { dir, commit } = createRepository(temporaryFolder());
  const valid = commit(toFiles(...BASE, grant()));
  commit({ "stray.yaml": "kind: [", ...toFiles(grant("reads", { to: { everyone: true } })) });
  commit({ "stray.yaml": null });

  const { json } = await toolgrant(["plan", "--against", "HEAD~1", "--json"], { cwd: dir });

  expect(json.changes).toMatchObject([{ name: "reads", action: "update" }]);
  expect(json.notices).toEqual([{ type: "invalid_base", ref: "HEAD~1", comparedWith: valid }]);
});
