import { expect, test } from "vitest";
import { reviewDigest, toolPins } from "../../../src/core/catalog/digests.ts";
import { digestOf } from "../../../src/core/digest.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { createRepository } from "../../support/git.ts";
import { toolgrant } from "../../support/in-process.ts";
import { connector, grant, review, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";
import { savedCatalog, workspace } from "./workspace.ts";

const FILE = "grants/reads.yaml";
const DIGEST = reviewDigest(normalise(review()));
const PINS = Object.fromEntries(toolPins(normalise(review())));
const OLD = digestOf("older");
const NEW_GRANT = "--review tracker --tools get_issue --groups payments";

const reviewed = (...more) => workspace(toFiles(connector(), review(), ...more));
const pinned = (name, tools, stale = {}) =>
  grant(name, { tools, pins: { ...Object.fromEntries(tools.map((tool) => [tool, PINS[tool]])), ...stale } });
const rewording = (tool) =>
  savedCatalog({ ...TRACKER_TOOLS, [tool]: { ...TRACKER_TOOLS[tool], description: "In other words." } });

/** The lines that each file has gained, for the files that differ. */
function newLines(before, after) {
  const changed = Object.keys(after).filter(
    (file) => file.startsWith("grants/") && after[file] !== before[file],
  );
  const gained = (file) => after[file].split("\n").filter((line) => !before[file].split("\n").includes(line));
  return Object.fromEntries(changed.map((file) => [file, gained(file)]));
}

test("one Grant with pins is enough for each pinned Grant that is written to get them", async () => {
  const space = reviewed(grant("follows"));
  await space.succeeds(`grant reads ${NEW_GRANT}`);
  await space.succeeds(`grant older ${NEW_GRANT}`);
  const whole = space.read(FILE);
  expect(whole).toContain(DIGEST);

  await space.succeeds("grant reads --pin tools");

  expect(space.read(FILE)).toBe(whole.replace(/reviewDigest.*/, `pins:\n    get_issue: ${PINS.get_issue}`));
  expect((await space.succeeds("grant older --json")).json.action).toBe("unchanged");
  for (const name of ["newer", "older"]) {
    const { spec } = (await space.succeeds(`grant ${name} ${NEW_GRANT} --rate 5/minute --json`)).json;
    expect([spec.pins, spec.reviewDigest]).toEqual([{ get_issue: PINS.get_issue }, undefined]);
  }
  await space.succeeds("grant follows --rate 5/minute");
  await space.succeeds("grant reads --no-pin");
  for (const file of [FILE, "grants/follows.yaml"]) expect(space.read(file)).not.toContain("sha256");
  await space.succeeds("validate");
});

test("a bare --pin may stand before the name, even if that is tools", async () => {
  const space = reviewed(grant("reads"), grant("tools"));

  for (const name of ["reads", "tools"])
    expect((await space.succeeds(`grant --pin ${name} --json`)).json).toMatchObject({
      name,
      spec: { reviewDigest: DIGEST },
    });
  expect((await space.succeeds("grant --pin tools reads --json")).json.spec).toHaveProperty("pins");
  expect(await space.refuses("grant reads --pin tool")).toContain("takes the word tools");
  expect(await space.refuses("grant --pin")).toContain("missing required argument 'name'");
});

test("pins follow the tools, and a stale one moves only when asked", async () => {
  const space = reviewed(pinned("reads", ["get_issue", "list_comments"], { get_issue: OLD }));

  const edited = await space.succeeds("grant reads --review tracker --tools get_issue,create_issue");

  expect(space.spec(FILE).pins).toEqual({ create_issue: PINS.create_issue, get_issue: OLD });
  expect(edited.stderr).toMatch(/does not give "get_issue".*\nNext: toolgrant grant reads --pin tools\n$/);

  const { stdout } = await space.succeeds("grant reads --pin tools");

  expect(stdout).toContain('Pinned to the Review as it is now: "get_issue".');
  await space.succeeds("validate");
});

test("empty pins give nothing until they are filled in, a line for each tool", async () => {
  const space = reviewed(grant("reads", { pins: {} }));

  await space.succeeds("grant reads --rate 5/minute");
  expect(space.spec(FILE).pins).toEqual({});

  await space.succeeds("grant reads --pin");
  expect(space.read(FILE)).toContain(`  pins:\n    get_issue: ${PINS.get_issue}\n`);
});

test("reviewing a tool moves that tool's line in its Grants, and no pin that was stale for another", async () => {
  const space = reviewed(
    pinned("reads", ["get_issue"]),
    pinned("writes", ["create_issue", "list_comments"], { list_comments: OLD }),
    pinned("stale", ["list_comments"], { list_comments: OLD }),
  );
  const before = space.contents();
  const catalog = rewording("create_issue");

  const { stderr } = await space.succeeds("review tracker --write create_issue --catalog", catalog);
  expect(stderr).toContain(
    "pins move: writes.\nNext: toolgrant review tracker --update-grants --write create_issue",
  );
  const { stdout } = await space.succeeds(
    "review tracker --write create_issue --update-grants --catalog",
    catalog,
  );

  expect(stdout).toContain('Moved the pins of writes ("create_issue").');
  expect(newLines(before, space.contents())).toEqual({
    "grants/writes.yaml": [expect.stringMatching(/^ {4}create_issue: sha256:/)],
  });

  const all = await space.succeeds("review tracker --update-grants --catalog", catalog);

  expect(all.stdout).toContain('Moved the pins of stale ("list_comments"), writes ("list_comments").');
  await space.succeeds("validate");
});

test("a Review's change turns the reviewDigest that it outdates into pins, where Grants have them", async () => {
  const space = reviewed(
    pinned("writes", ["create_issue"]),
    grant("reads", { reviewDigest: DIGEST, tools: ["get_issue"] }),
  );
  const before = space.contents();

  await space.succeeds("review tracker --update-grants --catalog", rewording("list_comments"));

  expect(newLines(before, space.contents())).toEqual({
    [FILE]: ["  pins:", `    get_issue: ${PINS.get_issue}`],
  });
  await space.succeeds("validate");
});

test.each([
  ["tools", "pins", true],
  ["the whole Review", "reviewDigest", false],
])("branches that review one tool and grant another merge, with pins on %s", async (_, field, isValid) => {
  const { dir, git, commit } = createRepository(temporaryFolder());
  const run = (command, ...more) => toolgrant([...command.split(" "), ...more], { cwd: dir, env: {} });
  const both = ["create_issue", "get_issue"];
  const first =
    field === "pins" ? pinned("both", both) : grant("both", { tools: both, reviewDigest: DIGEST });
  commit(toFiles(connector(), review(), first));
  const branches = {
    reviews: ["review tracker --write create_issue --update-grants --catalog", rewording("create_issue")],
    grants: [`grant reads ${NEW_GRANT}`],
    widens: ["grant both --tools create_issue,get_issue,list_comments"],
  };
  for (const [branch, command] of Object.entries(branches)) {
    git("switch", "--create", branch, "main");
    expect([(await run(...command)).code, (await run("validate")).code]).toEqual([0, 0]);
    commit();
  }

  git("switch", "main");
  for (const branch of Object.keys(branches)) git("merge", "--no-edit", branch);

  expect((await run("validate")).code).toBe(isValid ? 0 : 1);
});

test.each(["\n", "\r\n", "\r"])("a pin moves in a file whose lines end with %j", async (eol) => {
  const space = reviewed(pinned("reads", ["get_issue"], { get_issue: OLD }));
  const written = `# Why${eol}${space.read(FILE).replaceAll("\n", eol)}`;
  space.write({ [FILE]: written });

  await space.succeeds("grant reads --pin tools");

  expect(space.read(FILE)).toBe(written.replace(OLD, PINS.get_issue));
});
