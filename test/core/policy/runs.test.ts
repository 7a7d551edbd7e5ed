import { expect, test } from "vitest";
import { listAccess } from "../../../src/core/plan/access.ts";
import { assumedCaller, assumedRuns } from "../../../src/core/policy/assumed.ts";
import { grant, project } from "../../support/manifests.ts";
import { listTools } from "./reference-listing.ts";
import { ana, ask, NOW, outcome, tracker } from "./world.ts";

const CAPABLE = { capabilities: ["external_mcp"] };
const roles = {
  implementer: { ...CAPABLE, startedBy: { groups: ["corp:payments"] } },
  reviewer: CAPABLE,
  planner: {},
};
const granting = (to, spec = {}) =>
  tracker([project("checkout", { roles }), project("billing"), grant("a", { to, ...spec })]);
const runIn = ({ policy }, fields = {}) =>
  assumedCaller(policy, {
    ...ana,
    project: "checkout",
    repository: "api",
    role: "implementer",
    stage: "build",
    ...fields,
  });

test.each([
  [{ project: "checkout" }, {}, "allowed"],
  [{ project: "checkout" }, { project: "billing" }, "not_granted"],
  [{ project: "checkout" }, { project: undefined }, "not_granted"],
  [{ project: "checkout" }, { role: "planner" }, "not_granted"],
  [{ project: "checkout", roles: ["planner"] }, { role: "planner" }, "not_granted"],
  [{ project: "checkout", roles: ["reviewer"] }, {}, "not_granted"],
  [{ project: "checkout", repository: "libs" }, { repository: "Acme/LIB-a" }, "allowed"],
  [{ project: "checkout", repository: "libs" }, {}, "not_granted"],
  [{ project: "checkout", stages: ["build", "test"], groups: ["payments"] }, {}, "allowed"],
  [{ project: "checkout", stages: ["test"] }, {}, "not_granted"],
  [{ project: "checkout", groups: ["support"] }, {}, "not_granted"],
  [{ groups: ["payments"] }, {}, "not_granted"],
  [{ subjects: ["ana"] }, {}, "not_granted"],
  [{ everyone: true }, {}, "not_granted"],
])("a Grant to %j and a run with %j: %s", (to, fields, expected) => {
  const snapshot = granting(to);
  expect(outcome(snapshot, { caller: runIn(snapshot, fields) })).toBe(expected);
});

test("a run's variables are its own, in its calls and in its listing", () => {
  const snapshot = granting(
    { project: "checkout" },
    { arguments: { key: { equals: "${repository.name}" } } },
  );
  for (const name of ["lib-a", "lib-b"]) {
    const caller = runIn(snapshot, { repository: `acme/${name}` });
    expect(listTools(snapshot, caller, undefined, NOW)[0].inputSchema.properties.key.const).toBe(name);
    expect(outcome(snapshot, { caller, arguments: { key: name } })).toBe("allowed");
    expect(outcome(snapshot, { caller, arguments: { key: "lib-c" } })).toBe("argument_not_allowed");
  }
});

test("a run has no more than its parent, than it was started with, or than its Project still has", () => {
  const wide = granting({ project: "checkout" });
  const narrow = granting({ project: "checkout", roles: ["reviewer"] });
  const caller = runIn(wide);
  const child = runIn(wide, { role: "reviewer" });
  child.run.parent = caller;
  const moved = project("checkout", { repositories: { api: { url: "https://github.com/acme/other" } } });

  expect([wide, narrow].map((snapshot) => outcome(snapshot, { caller: child }))).toEqual([
    "allowed",
    "not_granted",
  ]);
  expect(outcome({ ...wide, frozen: narrow.policy }, { caller })).toBe("not_granted");
  expect(outcome({ ...narrow, frozen: wide.policy }, { caller })).toBe("not_granted");
  expect(outcome(tracker([moved, grant("a", { to: { project: "checkout" } })]), { caller })).toBe(
    "not_granted",
  );
});

test("of the Grants that allow a call, the one that asks least is used", () => {
  const grants = [
    grant("a", { approval: { by: ["leads"] } }),
    grant("b", { rate: "100/hour", arguments: { key: { glob: ["PAY-*"] } } }),
    grant("c", { rate: "10/minute", arguments: { key: { equals: "PAY-1" } } }),
  ];
  const used = (key) => ask(tracker(grants), { arguments: { key } }).permit.grant.metadata.name;
  expect(["HR-1", "PAY-2", "PAY-1"].map(used)).toEqual(["a", "b", "c"]);
});

test("a Grant to runs is the access of those runs, and of whoever may start one", () => {
  const { policy } = granting({ project: "checkout", repository: "libs", stages: ["build"] });
  const has = ({ groups, admin, ...query }) =>
    listAccess(policy, { holds: [], at: NOW, memberships: groups && [{ groups, admin }], ...query }).length >
    0;
  const runs = (described) => assumedRuns(policy, "checkout", described);
  const starter = { subject: "corp:ana", groups: ["corp:payments"] };

  for (const query of [{}, starter, { ...ana, admin: true }, { runs: runs({ repository: "acme/lib-a" }) }]) {
    expect(has(query), JSON.stringify(query)).toBe(true);
  }
  for (const query of [
    ana,
    { ...starter, holds: ["issuer/corp"] },
    { ...starter, runs: runs({ role: "reviewer" }) },
    ...[{ repository: "api" }, { role: "planner" }, { stage: "test" }].map((one) => ({ runs: runs(one) })),
    { runs: assumedRuns(policy, "billing", {}) },
  ]) {
    expect(has(query), JSON.stringify(query)).toBe(false);
  }
});
