import { expect, test } from "vitest";
import { desiredDigest, tripsPruneGuard } from "../../../src/core/plan/changes.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS, toYaml } from "../../support/manifests.ts";
import { planned, tracker } from "./planned.ts";

test("a moved file, reordered keys and a spelled-out default are no change", () => {
  const live = compiled(...tracker(grant("reads", { tools: ["get_issue", "list_comments"] }))).objects;
  const { spec, ...head } = grant("reads", { tools: ["list_comments", { name: "get_issue" }] });
  const text = toYaml(
    { spec, ...head },
    review("tracker", { onChange: "block" }),
    connector("tracker", { auth: { type: "none" } }),
  );
  const desired = compileFiles({ "elsewhere/all.yml": text }).objects;

  expect(desired).toHaveLength(3);
  expect(makePlan({ live, desired, holds: [], generation: "g1" })).toMatchObject({
    changes: [],
    desiredDigest: desiredDigest(live),
  });
  expect(desiredDigest(live.slice(1))).not.toBe(desiredDigest(live));
});

test("each change says where it is and shows its lines under the fields they are in", () => {
  const plan = planned(
    tracker(grant("old"), grant()),
    tracker(grant("reads", { to: { groups: ["ops"] } }), grant("new")),
  );
  const [created, deleted, updated] = plan.changes;

  expect(created).toMatchObject({ action: "create", name: "new", file: "grants/new.yaml", line: 1 });
  expect(created.diff).toMatch(/^(\+.*\n?)+$/);
  expect(deleted.diff).toMatch(/^(-.*\n?)+$/);
  expect(updated.diff).toBe("@@ spec.to.groups @@\n   to:\n     groups:\n-      - payments\n+      - ops");
});

test("a Review's diff holds only the tools that changed", () => {
  const { create_issue, ...kept } = TRACKER_TOOLS;
  const tools = reviewed({
    ...kept,
    get_issue: { ...kept.get_issue, description: "Fetch it." },
    added: create_issue,
  });
  const [{ diff }] = planned(tracker(), [connector(), review("tracker", { tools })]).changes;

  expect(diff).toContain("@@ spec.tools @@\n+    added:");
  expect(diff).toContain("@@ spec.tools @@\n-    create_issue:");
  expect(diff).toContain("-        description: Fetch one issue.\n+        description: Fetch it.");
  expect(diff).not.toContain("list_comments");
});

test("a diff too long to search for shows the whole span that differs", () => {
  const state = (prefix) =>
    tracker(grant("reads", { to: { subjects: Array.from({ length: 600 }, (_, i) => prefix + i) } }));
  const [heading, ...lines] = planned(state("a"), state("b")).changes[0].diff.split("\n");

  expect(heading).toBe("@@ spec.to.subjects @@");
  expect(lines.map((line) => line[0]).join("")).toBe("-".repeat(600) + "+".repeat(600));
});

test.each([
  [0, 0, false],
  [1, 1, true],
  [18, 19, false],
  [10, 20, false],
  [11, 20, true],
])("removing %i of %i objects trips the prune guard: %s", (removed, of, trips) => {
  expect(tripsPruneGuard(removed, of)).toBe(trips);
});
