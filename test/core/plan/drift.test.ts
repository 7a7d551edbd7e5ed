import { Check } from "typebox/value";
import { expect, test } from "vitest";
import { gitDrift } from "../../../src/core/plan/drift.ts";
import { DriftReportSchema } from "../../../src/core/plan/drift-format.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { catalogOf, drifted } from "./drifted.ts";
import { tracker } from "./planned.ts";

const changed = (fields) => ({ ...TRACKER_TOOLS, get_issue: { ...TRACKER_TOOLS.get_issue, ...fields } });
const REWORDED = changed({ description: "Fetch it." });
const TOLERANT = [connector(), review("tracker", { onChange: "allow-compatible" }), grant()];

test("what git has and live state does not is drift, with a diff where both have it", () => {
  const live = compiled(...tracker(grant("gone"), grant())).objects;
  const desired = compiled(...tracker(grant("new"), grant("reads", { expires: "2027-03-31" }))).objects;

  expect(gitDrift(live, live)).toEqual([]);
  expect(gitDrift(desired, live)).toMatchObject([
    { type: "git", kind: "Grant", name: "gone", summary: "is gone from git, and still applied" },
    { name: "new", summary: "is in git, and not yet applied" },
    { name: "reads", diff: expect.stringContaining('+  expires: "2027-03-31"') },
  ]);
});

test("a changed tool is quarantined, with what changed and the Grants that it touches", () => {
  const drift = drifted(tracker(grant(), grant("other", { tools: ["list_comments"] })), REWORDED);

  expect(Check(DriftReportSchema, drift)).toBe(true);
  expect(drift.drift).toEqual([
    {
      type: "upstream",
      kind: "Review",
      name: "tracker",
      connector: "tracker",
      tool: "get_issue",
      summary: "changed compatibly; quarantined",
      upstream: "changed",
      changes: ["rewords the description"],
      diff: expect.stringContaining("+description: Fetch it."),
      compatible: true,
      callable: false,
      grants: ["reads"],
    },
  ]);
});

test.each([
  ["reworded", REWORDED, { compatible: true, callable: true }],
  ["annotated", changed({ annotations: { destructiveHint: true } }), { compatible: false, callable: false }],
  [
    "in need of tasks",
    changed({ execution: { taskSupport: "required" } }),
    { compatible: false, callable: false },
  ],
])("under allow-compatible a tool that is %s is still drift", (_, tools, facts) => {
  expect(drifted(TOLERANT, tools).drift).toMatchObject([{ upstream: "changed", ...facts }]);
});

test("a tool that vanishes and comes back is drift until it is steady", () => {
  const { get_issue, ...without } = TRACKER_TOOLS;
  const after = (...later) => drifted(tracker(grant()), without, ...later).drift;

  expect(after()).toMatchObject([{ upstream: "vanished", callable: false }]);
  expect(after(TRACKER_TOOLS)).toMatchObject([
    {
      upstream: "back",
      summary: "is back as reviewed, but not yet steady (1 of 3 discoveries); quarantined",
    },
  ]);
  expect(after(TRACKER_TOOLS, TRACKER_TOOLS, TRACKER_TOOLS)).toEqual([]);
});

test("unreviewed tools are listed once the catalog has moved on, and are not drift", () => {
  const { get_issue } = TRACKER_TOOLS;
  const state = [
    connector(),
    review("tracker", { tools: reviewed({ get_issue }), discovery: catalogOf(TRACKER_TOOLS).digest }),
  ];

  expect(drifted(state, TRACKER_TOOLS)).toMatchObject({ drift: [], newTools: [] });
  expect(drifted(state, { get_issue, added: get_issue })).toMatchObject({
    drift: [],
    newTools: [{ connector: "tracker", tool: "added" }],
  });
});

test("a Connector that is disabled or was never discovered has no upstream drift", () => {
  expect(drifted([connector("tracker", { enabled: false }), review()], REWORDED).drift).toEqual([]);
  expect(drifted(tracker()).drift).toEqual([]);
});
