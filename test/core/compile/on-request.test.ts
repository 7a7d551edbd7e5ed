import { expect, test } from "vitest";
import { compiled, compileFiles } from "../../support/compiled.ts";
import { connector, grant, issuer, policyTest, review, toFiles } from "../../support/manifests.ts";

const onRequest = { by: ["leads"], for: "8h" };
const asked = (spec) => grant("asked", { onRequest, ...spec });
const listed = { connector: "tracker", tool: "get_issue" };
const call = { ...listed, arguments: { key: "PAY-1" } };
const lane = (caller, cases) => policyTest("lane", { caller: { groups: ["payments"], ...caller }, ...cases });
const diagnosticsOf = (...manifests) =>
  compileFiles(toFiles(connector(), review(), ...manifests)).diagnostics;

test("a Test's caller has a Grant on request only if it is approved, and if the Grant reaches the caller", () => {
  expect(diagnosticsOf(asked(), lane({}, { allow: [listed], deny: [call] }))).toEqual([]);
  expect(diagnosticsOf(asked(), lane({ approved: ["asked"] }, { allow: [call] }))).toEqual([]);
  expect(diagnosticsOf(asked(), lane({ approved: ["asked"], groups: ["sales"] }, { deny: [call] }))).toEqual(
    [],
  );
  expect(diagnosticsOf(asked(), lane({}, { allow: [call], deny: [listed] }))).toMatchObject([
    {
      code: "test_failed",
      message: expect.stringMatching(/request_required\. Grant "asked" gives it on request/),
    },
    { code: "test_failed", message: expect.stringContaining('Grant "asked" lists it, to be asked for.') },
  ]);
});

test.each([
  ["askd", "unknown_grant", 'Did you mean "asked"?'],
  ["other", "not_on_request", "has no onRequest"],
])("a Test whose caller has %s approved is an error", (name, code, words) => {
  const other = grant("other", { tools: ["list_comments"] });
  expect(diagnosticsOf(asked(), other, lane({ approved: [name] }, { deny: [call] }))).toMatchObject([
    { severity: "error", code, file: "tests/lane.yaml", message: expect.stringContaining(words) },
  ]);
});

const PAY = { arguments: { key: { glob: ["PAY-*"] } } };

test.each([
  ["gives the same calls", {}, {}, ["request_bypassed"]],
  ["gives more calls", PAY, { to: { everyone: true } }, ["request_bypassed"]],
  ["gives fewer calls", {}, PAY, []],
  ["is for others", {}, { to: { groups: ["sales"] } }, []],
  ["has a rate", {}, { rate: "5/day" }, []],
  ["has each call approved by the same people", {}, { approval: { by: ["leads"] } }, []],
  ["has each call approved by others", {}, { approval: { by: ["finance"] } }, ["approval_bypassed"]],
])("beside a Grant on request, a standing one that %s", (_, spec, standing, codes) => {
  expect(diagnosticsOf(asked(spec), grant("standing", standing)).map(({ code }) => code)).toEqual(codes);
});

test("an approver without its Issuer's prefix gets a warning", () => {
  const { diagnostics } = compiled(connector(), review(), issuer(), asked({ to: { groups: ["corp:pay"] } }));
  expect(diagnostics).toMatchObject([
    { code: "no_issuer_prefix", message: expect.stringContaining("corp:leads") },
  ]);
});

test("a team that deletes a Grant which the owners' Test has approved stalls nobody, and is still bound by that Test", () => {
  const ceilings = [{ review: "tracker", tools: ["get_issue"], to: { groups: ["payments"] } }];
  const boundary = {
    apiVersion: "toolgrant/v1",
    kind: "Boundary",
    metadata: { name: "pay" },
    spec: { paths: ["grants/"], ceilings },
  };
  const manifests = [
    connector(),
    review(),
    boundary,
    lane({ approved: ["asked"] }, { deny: [call] }),
    grant("renamed"),
  ];
  const result = compileFiles(toFiles(...manifests));

  expect(result.diagnostics.map(({ file, code }) => `${file} ${code}`)).toEqual([
    "grants/renamed.yaml test_failed",
    "tests/lane.yaml unknown_grant",
  ]);
  expect(result.objectErrors.filter(({ tolerated }) => tolerated)).toMatchObject([
    { diagnostic: { code: "unknown_grant" } },
  ]);
});
