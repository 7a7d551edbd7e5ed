import { expect, test } from "vitest";
import { compileFiles } from "../../support/compiled.ts";
import { connector, grant, policyTest, review, toFiles } from "../../support/manifests.ts";

const pay = grant("pay", { arguments: { key: { glob: ["PAY-*"] } }, expires: "2020-06-30" });
const issue = (key) => ({ connector: "tracker", tool: "get_issue", arguments: { key } });

function run(spec, ...others) {
  const lane = policyTest("lane", { caller: { subject: "ana", groups: ["payments"] }, ...spec });
  return compileFiles(toFiles(connector(), review(), pay, lane, ...others));
}

test("passing cases give no diagnostics, with or without arguments", () => {
  const listed = (tool) => ({ connector: "tracker", tool });
  const { diagnostics } = run({
    allow: [issue("PAY-1"), listed("get_issue")],
    deny: [issue("HR-1"), listed("create_issue")],
  });
  expect(diagnostics).toEqual([]);
});

test("a failing case is an error at its own line that says why", () => {
  const { valid, diagnostics } = compileFiles({
    ...toFiles(connector(), review(), pay),
    "test.yaml": `apiVersion: toolgrant/v1
kind: Test
metadata: { name: lane }
spec:
  caller: { groups: [payments] }
  allow:
    - { connector: tracker, tool: get_issue, arguments: { key: PAY-1 } }
    - { connector: tracker, tool: get_issue, arguments: { key: HR-1 } }
  deny:
    - { connector: tracker, tool: get_issue, arguments: { key: PAY-2 } }
`,
  });
  expect(valid).toBe(false);
  expect(diagnostics).toMatchObject([
    {
      code: "test_failed",
      line: 8,
      message: expect.stringMatching(/argument_not_allowed.*key matches PAY-\*/),
    },
    {
      code: "test_failed",
      line: 10,
      message: expect.stringContaining('to be refused, but Grant "pay" allows it.'),
    },
  ]);
});

test("expiry counts only when the Test gives a time", () => {
  expect(run({ at: "2020-06-30", allow: [issue("PAY-1")] }).diagnostics).toEqual([]);
  expect(run({ at: "2020-07-01", allow: [issue("PAY-1")] }).diagnostics).toMatchObject([
    { severity: "error", message: expect.stringContaining('Grant "pay" expired') },
  ]);
});

test("a misspelt name fails under allow, and warns under deny, where it would pass", () => {
  const { diagnostics } = run({
    allow: [{ connector: "trackr", tool: "get_issue" }],
    deny: [{ connector: "tracker", tool: "get_isue" }],
  });
  expect(diagnostics).toMatchObject([
    { severity: "error", message: expect.stringContaining('Did you mean "tracker"?') },
    { severity: "warning", message: expect.stringContaining('Did you mean "get_issue"?') },
  ]);
});

test("a deny case with invalid arguments warns that it proves nothing", () => {
  expect(run({ deny: [issue(5)] })).toMatchObject({
    valid: true,
    diagnostics: [{ code: "test_proves_nothing" }],
  });
});

test("Tests are not run while there are other errors", () => {
  const { diagnostics } = run({ allow: [issue("HR-1")] }, grant("hr", { review: "trackr" }));
  expect(diagnostics).toMatchObject([{ code: "unknown_review" }]);
});
