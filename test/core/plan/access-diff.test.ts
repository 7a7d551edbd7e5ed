import { expect, test } from "vitest";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { accessOf, hold, placed, planned, tracker } from "./planned.ts";

const key = (...glob) => ({ arguments: { key: { glob } } });

test("a gain says who, which tool, on what conditions and through which Grant", () => {
  const writes = grant("writes", { tools: ["create_issue"], expires: "2027-03-31", ...key("PAY-*") });
  expect(planned(tracker(), tracker(writes)).access).toEqual([
    {
      change: "gain",
      access: "widens",
      connector: "tracker",
      tool: "create_issue",
      effect: "write",
      who: { groups: ["payments"] },
      after: { grant: "writes", rules: ["key matches PAY-*"], expires: "2027-03-31" },
    },
  ]);
});

test.each([
  [{ groups: ["a", "b"] }, { groups: ["b", "c"] }, ["gain groups c", "loss groups a"]],
  [{ subjects: ["ana"] }, { subjects: ["ana", "bo"] }, ["gain subject bo"]],
  [{ groups: ["a"] }, { everyone: true }, ["gain everyone"]],
  [
    { subjects: ["ana"], groups: ["a"] },
    { subjects: ["ana"], groups: ["a", "b"] },
    ["gain subject ana in groups b"],
  ],
])("an audience going from %j to %j shows only those who move", (before, after, rows) => {
  const plan = planned(tracker(grant("reads", { to: before })), tracker(grant("reads", { to: after })));
  expect(accessOf(plan)).toEqual(rows.map((row) => `${row} get_issue`));
});

test("a changed condition shows before and after", () => {
  const plan = planned(tracker(grant("reads", key("PAY-*"))), tracker(grant("reads", key("PAY-1*"))));
  expect(plan.access).toMatchObject([
    {
      change: "change",
      access: "narrows",
      before: { rules: ["key matches PAY-*"] },
      after: { rules: ["key matches PAY-1*"] },
    },
  ]);
});

test("renaming a Grant, or deleting one that another covers, loses nothing and says why", () => {
  const all = grant("all", { to: { everyone: true } });
  const renamed = planned(tracker(grant("old", key("PAY-*"))), tracker(grant("new", key("PAY-*"))));
  const covered = planned(tracker(grant("old", key("PAY-*")), all), tracker(all));

  expect(renamed).toMatchObject({
    access: [],
    notices: [{ type: "access_remains", grant: "old", through: ["new"] }],
  });
  expect(covered).toMatchObject({
    access: [],
    notices: [{ type: "access_remains", grant: "old", through: ["all"] }],
  });
});

test("a loss names a Grant that keeps part of it", () => {
  const part = grant("part", key("PAY-*"));
  expect(planned(tracker(grant(), part), tracker(part)).access).toMatchObject([
    { change: "loss", partlyKeptBy: "part" },
  ]);
  expect(planned(tracker(grant("reads", { to: { everyone: true } })), tracker(grant())).access).toMatchObject(
    [{ change: "loss", who: { everyone: true }, partlyKeptBy: "reads" }],
  );
});

test("a Grant that is held, or that expires sooner, does not stand in for a deleted one", () => {
  const [other, brief] = [grant("other"), grant("brief", { expires: "2027-01-01" })];
  const plan = planned(tracker(grant(), other, brief), tracker(other, brief), {
    holds: [hold("grant/other")],
  });
  expect(accessOf(plan)).toEqual(["loss groups payments get_issue"]);
});

test("a held Grant that widens still shows, with its hold", () => {
  const plan = planned(tracker(grant("reads", key("PAY-*"))), tracker(grant()), {
    holds: [hold("grant/reads")],
  });
  expect(plan.access).toMatchObject([{ access: "widens", heldBy: "grant/reads" }]);
});

test("given the time, renewing an expired Grant is a gain and deleting it is no loss", () => {
  const [expired, at] = [tracker(grant("reads", { expires: "2026-01-31" })), Date.parse("2026-12-25")];
  expect(accessOf(planned(expired, tracker(grant()), { at }))).toEqual(["gain groups payments get_issue"]);
  expect(planned(expired, tracker(), { at }).access).toEqual([]);
});

test("enabling a Connector shows everyone who gains, and disabling it everyone who loses", () => {
  const grants = [grant(), grant("ci", { tools: ["create_issue"], to: { subjects: ["ci-bot"] } })];
  const [off, on] = [[connector("tracker", { enabled: false }), review(), ...grants], tracker(...grants)];

  expect(accessOf(planned(off, on))).toEqual([
    "gain subject ci-bot create_issue",
    "gain groups payments get_issue",
  ]);
  expect(accessOf(planned(on, off))).toEqual([
    "loss subject ci-bot create_issue",
    "loss groups payments get_issue",
  ]);
});

test("a changed definition or limit shows for those who have the tool", () => {
  const tools = reviewed({
    ...TRACKER_TOOLS,
    get_issue: { ...TRACKER_TOOLS.get_issue, description: "New." },
  });
  const raised = connector("tracker", { limits: { stringBytes: 100_000 } });
  expect(planned(tracker(grant()), [raised, review("tracker", { tools }), grant()]).access).toMatchObject([
    {
      change: "change",
      access: "mixed",
      tool: "get_issue",
      toolChanges: ["rewords the description"],
      connectorChanges: ["raises limits.stringBytes to 100000"],
    },
  ]);
});

test("among many Grants of one tool and one group, renames vanish and one edit stands out", () => {
  const objects = compiled(...tracker(grant())).objects;
  const servers = objects.filter(({ manifest }) => manifest.kind !== "Grant");
  const { manifest } = objects.find((object) => !servers.includes(object));
  const grants = (name) =>
    Array.from({ length: 200 }, (_, index) =>
      placed({
        ...manifest,
        metadata: { name: name + index },
        spec: { ...manifest.spec, ...key(`P${index}-*`) },
      }),
    );
  const desired = [...servers, ...grants("new").slice(0, -1)];

  const plan = makePlan({ live: [...servers, ...grants("old")], desired, holds: [], generation: null });
  expect(plan.access).toMatchObject([{ change: "loss", before: { grant: "old199" } }]);
});

test("an audience of very many subjects in very many groups is one row", () => {
  const names = (prefix) => Array.from({ length: 150 }, (_, index) => prefix + index);
  const plan = planned(
    tracker(),
    tracker(grant("reads", { to: { subjects: names("s"), groups: names("g") } })),
  );
  expect(plan.access).toHaveLength(1);
});
