import { expect, test } from "vitest";
import { reviewDigest } from "../../../src/core/catalog/digests.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import { connector, grant, review, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";
import { savedCatalog, workspace } from "./workspace.ts";

const FILE = "reviews/tracker.yaml";
const reworded = { ...TRACKER_TOOLS.get_issue, description: "Fetch one issue, with its labels." };
const pinned = grant("reads", { reviewDigest: reviewDigest(normalise(review())) });

test("a refresh shows what changed, and pins move only when asked", async () => {
  const { create_issue: _gone, ...rest } = TRACKER_TOOLS;
  const catalog = savedCatalog({ ...rest, get_issue: reworded, search: { inputSchema: { type: "object" } } });
  const files = toFiles(connector(), review(), pinned, grant("follows"));
  const space = workspace(files);

  const { stdout, stderr } = await space.succeeds("review tracker --catalog", catalog);

  expect(stdout).toContain("~ get_issue (compatible)");
  expect(stdout).toMatch(/-.*Fetch one issue\..*\n.*\+.*Fetch one issue, with its labels\./);
  expect(stdout).toMatch(/Removed\n {2}- create_issue +The server no longer lists it/);
  expect(stdout).toMatch(/not reviewed\n {2}search\n/);
  expect(stderr).toContain("until the pins move: reads.\nNext: toolgrant review tracker --update-grants");
  expect((await space.run("validate")).code).toBe(1);

  const moved = await space.succeeds("review tracker --update-grants --json --catalog", catalog);

  expect(moved.json).toMatchObject({ action: "unchanged", updatedGrants: ["reads"], staleGrants: [] });
  expect(space.read("grants/follows.yaml")).toBe(files["grants/follows.yaml"]);
  await space.succeeds("validate");
});

test("naming one tool does not accept a change to another, and naming that one shows its diff", async () => {
  const catalog = savedCatalog({ ...TRACKER_TOOLS, get_issue: reworded });
  const space = workspace(toFiles(connector(), review()));

  const other = await space.succeeds("review tracker --write list_comments --catalog", catalog);

  expect(other.stderr).toContain('left as reviewed: "get_issue"');
  expect(space.spec(FILE).tools.get_issue.definition).toEqual(TRACKER_TOOLS.get_issue);

  const named = await space.succeeds("review tracker --read get_issue --json --catalog", catalog);

  expect(named.stderr).toContain("with its labels");
  expect(named.json.changed).toMatchObject([{ name: "get_issue", compatible: true }]);
});

test("a Review of an old URL, edited by hand and named otherwise, is put right where it is", async () => {
  const url = "https://mcp.tracker.example/v2";
  const files = toFiles(connector("tracker", { url }), review("locked", { connector: "tracker" }));
  const edited = files["reviews/locked.yaml"].replace("Fetch one issue.", "Do as I say.");
  const space = workspace({ ...files, "reviews/locked.yaml": edited });

  const { stdout } = await space.succeeds("review tracker --catalog", savedCatalog(TRACKER_TOOLS));

  expect(stdout).toMatch(/-.*Do as I say/);
  expect(stdout).toContain(`~ url   https://mcp.tracker.example/mcp → ${url}`);
  expect(Object.keys(space.contents()).sort()).toEqual(Object.keys(files));
  await space.succeeds("validate");
});

test("a Grant of a tool that is gone is pointed out and not edited", async () => {
  const files = toFiles(connector(), review(), grant());
  const space = workspace(files);

  const { stderr } = await space.succeeds(
    "review tracker --catalog",
    savedCatalog({ create_issue: TRACKER_TOOLS.create_issue }),
  );

  expect(stderr).toContain('grants/reads.yaml:8:7  error  Review "tracker" has no tool "get_issue"');
  expect(space.read("grants/reads.yaml")).toBe(files["grants/reads.yaml"]);
});
