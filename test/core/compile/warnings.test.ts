import { expect, test } from "vitest";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, issuer, policyTest, project, review } from "../../support/manifests.ts";

const warnings = (code, ...manifests) =>
  compiled(...manifests).diagnostics.filter((one) => one.code === code);
const prefixWarnings = (manifests) => warnings("no_issuer_prefix", connector(), review(), ...manifests);

const corp = issuer();
const actions = issuer("actions", { audience: "jobs", repositoryClaim: "repository" });
const to = (audience, spec = {}) => grant("reads", { to: audience, ...spec });
const startedBy = (starters) =>
  project("checkout", { roles: { implementer: { capabilities: ["external_mcp"], startedBy: starters } } });
const toStaff = grant("staff", { tools: ["list_comments"], to: { groups: ["corp:staff"] } });

test.each([
  ["corp:support", [corp, to({ groups: ["support"] })]],
  ["corp:support", [actions, corp, toStaff, to({ groups: ["corp:staff", "support"] })]],
  ["corp:team:support", [corp, to({ groups: ["team:support"] })]],
  ["corp:ana", [corp, to({ subjects: ["ana"] })]],
  ["corp:ana@acme.example", [corp, toStaff, to({ subjects: ["ana@acme.example"] })]],
  ["corp:system:serviceaccount:a:b", [corp, toStaff, to({ subjects: ["system:serviceaccount:a:b"] })]],
  ["corp:leads", [corp, to({ groups: ["corp:staff"] }, { approval: { by: ["leads"] } })]],
  ["corp:support", [corp, startedBy({ groups: ["support"] })]],
  ["actions:ci", [actions, startedBy({ issuers: ["actions"], subjects: ["ci"] })]],
  ["actions:ci", [actions, startedBy({ issuers: ["actions"] }), to({ project: "checkout", groups: ["ci"] })]],
])("a name without its Issuer's prefix gets a warning that suggests %s (%#)", (suggestion, manifests) => {
  expect(prefixWarnings(manifests)).toMatchObject([
    { severity: "warning", message: expect.stringContaining(`"${suggestion}"`) },
  ]);
});

test.each([
  ["there are only keys", [to({ groups: ["support"], subjects: ["ana"] })]],
  ["only CI jobs have an Issuer", [actions, to({ groups: ["support"] })]],
  ["names have their prefix", [corp, to({ groups: ["corp:support"], subjects: ["corp:ana", "local:ana"] })]],
  ["a service has a key beside people", [corp, toStaff, to({ subjects: ["ci-bot"] })]],
  ["both forms are listed", [corp, to({ groups: ["support", "corp:support"] })]],
  [
    "a Test has a key in that group",
    [
      corp,
      to({ groups: ["bots"] }),
      policyTest("bots", {
        caller: { subject: "ci-bot", groups: ["bots"] },
        allow: [{ connector: "tracker", tool: "get_issue" }],
      }),
    ],
  ],
])("a bare name gets no warning where %s", (_where, manifests) => {
  expect(prefixWarnings(manifests)).toEqual([]);
});

test.each([
  [50, 0],
  [51, 1],
  [64, 1],
])("an exposed name of %i characters gets %i warnings about Cursor", (length, count) => {
  const renamed = review();
  renamed.spec.tools.get_issue.as = "x".repeat(length);
  expect(warnings("exposed_name_long", connector(), renamed, grant())).toHaveLength(count);
  expect(warnings("exposed_name_long", connector(), renamed)).toEqual([]);
});
