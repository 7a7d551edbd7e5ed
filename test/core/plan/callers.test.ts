import { Check } from "typebox/value";
import { expect, test } from "vitest";
import { holdsForInvalidCommit } from "../../../src/core/plan/invalid-commit.ts";
import { ReplaySchema } from "../../../src/core/plan/plan-format.ts";
import { createReplay } from "../../../src/core/plan/replay.ts";
import { accessLines } from "../../../src/core/plan/views/access-lines.ts";
import { plainText } from "../../../src/core/plan/views/terminal.ts";
import { assumedCaller, assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { connector, grant, issuer, project, review, toFiles } from "../../support/manifests.ts";
import { accessOf, planned, tracker } from "./planned.ts";

const CAPABLE = { capabilities: ["external_mcp"] };
const role = (fields) => project("checkout", { roles: { implementer: { ...CAPABLE, ...fields } } });
const repositories = (names) =>
  project("checkout", {
    repositories: Object.fromEntries(
      Object.entries(names).map(([key, name]) => [key, { url: `https://github.com/acme/${name}` }]),
    ),
  });
const toRuns = (to = {}) => grant("runs", { to: { project: "checkout", ...to } });
const classOf = (before, after) =>
  planned(tracker(...before), tracker(...after)).changes.map(({ access }) => access);

test.each([
  ["a role gains the capability", role({ capabilities: [] }), role({})],
  ["others than administrators may start it", role({}), role({ startedBy: { groups: ["a"] } })],
  [
    "its starters need less",
    role({ startedBy: { groups: ["a"], subjects: ["b"] } }),
    role({ startedBy: { groups: ["a"] } }),
  ],
  ["a budget grows", role({ budget: { calls: 5 } }), role({ budget: { calls: 6 } })],
  ["a lost read no longer blocks", role({}), role({ onUnresolved: "block-writes" })],
  ["source state is no longer needed", role({ requireSourceState: true }), role({})],
  ["a repository is added", repositories({ libs: "lib-*" }), repositories({ libs: "lib-*", api: "api" })],
  ["a required claim goes", issuer("corp", { require: { org: "acme" } }), issuer()],
  ["an approval goes", grant("a", { approval: { by: ["a"] } }), grant("a")],
  ["more may approve", grant("a", { approval: { by: ["a"] } }), grant("a", { approval: { by: ["a", "b"] } })],
  ["a rate rises", grant("a", { rate: "60/hour" }), grant("a", { rate: "60/minute" })],
])("it widens when %s, and the reverse narrows", (_, before, after) => {
  expect([...classOf([before], [after]), ...classOf([after], [before])]).toEqual(["widens", "narrows"]);
});

test.each([
  [repositories({ libs: "lib-*", keys: "lib-keys" }), repositories({ libs: "lib-*" })],
  [repositories({ api: "api" }), repositories({ api: "web" })],
  [issuer(), issuer("corp", { url: "https://login.other.example" })],
  [issuer(), issuer("corp", { groupsClaim: "roles" })],
  [grant("a", { rate: "10/minute" }), grant("a", { rate: "100/hour" })],
])("a change that may give and take is mixed (%#)", (before, after) => {
  expect([...classOf([before], [after]), ...classOf([after], [before])]).toEqual(["mixed", "mixed"]);
});

test("the access diff follows the capability, and a notice says what it cannot show", () => {
  const both = project("checkout", { roles: { implementer: CAPABLE, planner: CAPABLE } });
  const plan = planned(tracker(project(), toRuns()), tracker(both, toRuns(), issuer()));
  expect(accessOf(plan)).toEqual(["gain runs of checkout as planner get_issue"]);
  expect(plan.notices).toEqual([
    { type: "callers_change", kind: "Issuer", name: "corp", access: "widens" },
    { type: "callers_change", kind: "Project", name: "checkout", access: "widens" },
  ]);
});

test.each([
  ["clients can sign in", undefined, {}],
  ["a sign-in lasts longer", {}, { for: "7d" }],
  ["answers can go to another address", {}, { redirects: ["https://claude.ai/api/mcp/auth_callback"] }],
])("an Issuer widens if %s", (_what, narrow, wide) => {
  const [before, after] = [narrow, wide].map((signIn) => [issuer("corp", { clientId: "c", signIn })]);
  expect([classOf(before, after), classOf(after, before)]).toEqual([["widens"], ["narrows"]]);
});

test("listing a claim widens an Issuer, and the access diff has the rules that then match for its callers", () => {
  const own = grant("own", {
    to: { groups: ["corp:dev", "ci:jobs"] },
    arguments: { key: { equals: "${claims.team}" } },
  });
  const ci = issuer("ci", { url: "https://ci.example", claims: ["team"] });
  const listing = (...claims) => tracker(own, grant(), ci, issuer("corp", { claims }));
  const classes = (before, after) => planned(before, after).changes.map(({ access }) => access);

  expect(classes(listing(), listing("team"))).toEqual(["widens"]);
  expect(classes(listing("team"), listing())).toEqual(["narrows"]);
  expect(classes(listing("team"), listing("email"))).toEqual(["mixed"]);
  expect(classes(listing(), listing("sub"))).toEqual(["neutral"]);
  expect(planned(listing(), listing("email", "team")).access).toMatchObject([
    {
      access: "widens",
      who: { groups: ["corp:dev"] },
      claimChanges: ["Issuer/corp now lists the claim team"],
    },
  ]);
});

test("a change to a Connector names the runs that it touches", () => {
  const rest = [review(), project(), toRuns(), grant()];
  const plan = planned(
    [connector(), ...rest],
    [connector("tracker", { headers: { "X-Tenant": "b" } }), ...rest],
  );
  expect(accessLines(plan).map(({ who }) => plainText(who))).toEqual(["groups payments; runs of checkout"]);
});

test("an invalid commit that deletes an Issuer holds it, and one that deletes a Project holds its Grants", () => {
  const live = toFiles(...tracker(project(), issuer(), toRuns(), grant()));
  const heldWith = (file, text) =>
    holdsForInvalidCommit(compileFiles({ ...live, [file]: text }), compileFiles(live).objects);
  expect(heldWith("issuers/corp.yaml", "")).toEqual(["issuer/corp"]);
  expect(heldWith("projects/checkout.yaml", "")).toEqual(["grant/runs"]);
  expect(heldWith("issuers/corp.yaml", "kind: [")).toEqual([]);
  expect(heldWith("projects/checkout.yaml", "kind: [")).toEqual([]);
});

test("replay counts a run's calls under its own role, and places its repository anew", () => {
  const roles = { implementer: CAPABLE, reviewer: CAPABLE };
  const live = tracker(project("checkout", { roles }), toRuns({ repository: "libs" }), grant());
  const before = compiled(...live).policy;
  const replayed = (desired) => {
    const replay = createReplay(assumedSnapshot(before), assumedSnapshot(compiled(...desired).policy), 0);
    const run = (role, name) => ({ project: "checkout", repository: `acme/${name}`, role });
    [{}, run("implementer", "lib-a"), run("reviewer", "lib-a"), run("reviewer", "lib-keys")].forEach(
      (fields, index) => {
        const caller = assumedCaller(before, { subject: "ana", groups: ["payments"], ...fields });
        replay.add({
          caller,
          connector: "tracker",
          tool: "get_issue",
          arguments: { key: "a" },
          whole: true,
          times: 10 ** index,
        });
      },
    );
    return replay.result();
  };

  const desired = tracker(live[2], toRuns({ repository: "libs", roles: ["implementer"] }));
  const replay = replayed(desired);
  expect(Check(ReplaySchema, replay)).toBe(true);
  expect(
    accessLines({ ...planned(live, desired), replay }).map(
      ({ who, details }) => `${plainText(who)}: ${details.map(plainText)}`,
    ),
  ).toEqual([
    "groups payments: 1 call would be refused",
    "runs of checkout/libs as reviewer: 1,100 calls would be refused",
  ]);
  const carvedOut = project("checkout", { ...repositories({ libs: "lib-*", keys: "lib-keys" }).spec, roles });
  expect(replayed(tracker(carvedOut, ...live.slice(3))).refused).toBe(1000);
});
