import { expect, test } from "vitest";
import { compileFiles } from "../../support/compiled.ts";
import { connector, grant, issuer, policyTest, project, review, toFiles } from "../../support/manifests.ts";

const diagnosticLines = (...manifests) =>
  compileFiles(toFiles(connector(), review(), ...manifests)).diagnostics.map(
    ({ severity, code, file, message }) => `${severity} ${code} ${file} ${message}`,
  );
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const grantToProject = (to, spec = {}) => grant("a", { to: { project: "checkout", ...to }, ...spec });
const getIssueCall = (key) => ({ connector: "tracker", tool: "get_issue", arguments: { key } });
const other = project("billing", { repositories: { ledger: { url: "https://github.com/acme/ledger" } } });

test.each([
  [[grantToProject({ project: "chekout" })], /error .* Did you mean "checkout"/],
  [
    [grantToProject({ repository: "ledger" }), other],
    /error unknown_repository .* "checkout" has no repository "ledger"/,
  ],
  [[grantToProject({ roles: ["implementor"] })], /error unknown_role .* Did you mean "implementer"/],
  [[grantToProject({ roles: ["planner"] })], /warning no_capability .* "planner" lacks/],
  [
    [grantToProject({ project: "idle" }), project("idle", { roles: { planner: {} } })],
    /warning .* reaches nobody/,
  ],
  [
    [project("b", { roles: { a: { startedBy: { issuers: ["crop"] } } } }), issuer()],
    /error .* no Issuer .*"crop"/,
  ],
  [[issuer("local")], /error reserved_name/],
  [[issuer("run")], /error reserved_name/],
  [[issuer("a"), issuer("b", { url: "https://login.acme.example/" })], /error duplicate_issuer issuers\/b/],
])("a reference among Projects, Issuers and Grants is checked (%#)", (manifests, pattern) => {
  expect(diagnosticLines(project(), ...manifests)).toEqual(matching(pattern));
});

test("a Project with an error is not also reported as missing", () => {
  expect(diagnosticLines(project("checkout", { rolls: {} }), grantToProject({}))).toEqual(
    matching(/unknown_field/),
  );
});

test("a Test's caller may be a run, and one that cannot exist is an error, not a refusal", () => {
  const own = grantToProject(
    {},
    { arguments: { key: { equals: "${project}:${repository.owner}/${repository.name}" } } },
  );
  const runTest = (caller, cases) =>
    diagnosticLines(
      project(),
      own,
      policyTest("t", { caller: { project: "checkout", role: "implementer", ...caller }, ...cases }),
    );
  const deny = [getIssueCall("checkout:acme/lib-b")];

  expect(
    runTest({ repository: "acme/lib-a" }, { allow: [getIssueCall("checkout:acme/lib-a")], deny }),
  ).toEqual([]);
  expect(
    runTest({ repository: "api" }, { allow: [getIssueCall("checkout:acme/checkout-api")], deny }),
  ).toEqual([]);
  expect(runTest({}, { deny })).toEqual([]);
  expect(runTest({ repository: "acme/lib-b" }, { deny })).toEqual(matching(/^error .* Grant "a" allows it/));
  expect(runTest({ repository: "acme/lib-b", role: "planner" }, { allow: deny })).toEqual(
    matching(/lacks the capability/),
  );
  expect(runTest({ repository: "libs" }, { deny })).toEqual(matching(/unknown_repository .* is a pattern/));
  expect(runTest({ repository: "rival/lib-a" }, { deny })).toEqual(matching(/unknown_repository/));
  expect(runTest({ role: "implementor" }, { deny })).toEqual(matching(/unknown_role/));
  expect(runTest({ project: "billing" }, { deny })).toEqual(matching(/unknown_project/));
});

const APPROVED = { approval: { by: ["leads"] } };

test.each([
  [APPROVED, {}, "approval"],
  [APPROVED, { to: { everyone: true } }, "approval"],
  [{ rate: "10/minute" }, {}, "rate"],
  [{ rate: "10/minute" }, { rate: "1/second" }, "rate"],
  [APPROVED, APPROVED, undefined],
  [APPROVED, { to: { groups: ["support"] } }, undefined],
  [APPROVED, { to: { project: "checkout" } }, undefined],
  [APPROVED, { tools: ["list_comments"] }, undefined],
  [{ rate: "10/minute" }, { rate: "10/minute" }, undefined],
])("a Grant with %j, next to one with %j, gets a bypass warning for: %s", (guarded, otherSpec, field) => {
  const expected = field ? matching(`^warning ${field}_bypassed grants/a.yaml Grant "b"`) : [];
  expect(diagnosticLines(project(), grant("a", guarded), grant("b", otherSpec))).toEqual(expected);
});
