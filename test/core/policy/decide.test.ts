import { expect, test } from "vitest";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { parseHoldTarget } from "../../../src/core/policy/holds.ts";
import type { Snapshot } from "../../../src/core/policy/snapshot.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review } from "../../support/manifests.ts";
import { ask, outcome, stranger, tracker } from "./world.ts";

const keys = (name, prefix, spec = {}) =>
  grant(name, { arguments: { key: { glob: [`${prefix}-*`] } }, ...spec });
const call = (key) => ({ arguments: { key } });

test("an allowed call names the first Grant, by name, that allows it", () => {
  const snapshot = tracker([
    keys("c", "PAY"),
    keys("b", "PAY", { to: { subjects: ["ana"] } }),
    keys("a", "OPS"),
  ]);
  expect(ask(snapshot, call("PAY-1")).permit.grant.metadata.name).toBe("b");
});

test("every field of `to` must match, and a list matches on any entry", () => {
  const snapshot = tracker([grant("both", { to: { subjects: ["ana", "bob"], groups: ["leads", "ops"] } })]);
  const as = (subject, ...groups) => outcome(snapshot, { caller: { subject, groups } });
  expect(as("bob", "x", "ops")).toBe("allowed");
  expect([as("bob"), as("eve", "ops"), as("ops", "bob")]).toEqual(Array(3).fill("not_granted"));
  expect(outcome(tracker([grant("all", { to: { everyone: true } })]), { caller: stranger })).toBe("allowed");
});

test("a caller whom no Grant reaches cannot tell a tool in any state from one that does not exist", () => {
  const holds = ["tool/tracker/get_issue", "connector/tracker", "subject/zed", "grant/reads"];
  const snapshot: Snapshot = {
    ...tracker([grant("reads", { expires: "2020-01-01" })], holds),
    toolStatus: () => "quarantined",
  };
  const { refusal } = ask(snapshot, { caller: stranger, arguments: { bad: 1 } });
  expect(refusal.code).toBe("not_granted");
  for (const other of [{ tool: "nothing" }, { tool: "__proto__" }, { connector: "constructor" }])
    expect(ask(snapshot, { caller: stranger, ...other }).refusal).toEqual(refusal);
});

test("a caller who is reached hears the most basic obstacle first", () => {
  const bearer = connector("tracker", { auth: { type: "bearer", secret: { env: "TRACKER" } } });
  const { policy } = compiled(bearer, review(), keys("reads", "PAY"));
  const given = (holds, status, key) => {
    const snapshot: Snapshot = { ...assumedSnapshot(policy, holds), toolStatus: () => status };
    return outcome(snapshot, call(key));
  };
  for (const hold of ["grant/reads", "subject/ana", "tool/tracker/get_issue", "credential/tracker@1"])
    expect(given([hold, "connector/tracker"], "quarantined", 5), hold).toBe("revoked");
  expect(given(["connector/tracker"], "quarantined", 5)).toBe("connector_disabled");
  expect(given([], "quarantined", 5)).toBe("tool_changed");
  expect(given([], "unverified", 5)).toBe("not_verified");
  expect(given([], "confirmed", 5)).toBe("invalid_arguments");
  expect(given([], "confirmed", "HR-1")).toBe("argument_not_allowed");
  const unrelated = ["grant/other", "subject/bob", "tool/tracker/create_issue", "credential/tracker@2"];
  expect(given(unrelated, "compatible", "PAY-1")).toBe("allowed");
});

test("a Connector that is not enabled serves nothing", () => {
  const { policy } = compiled(connector("tracker", { enabled: false }), review(), grant());
  expect(outcome(assumedSnapshot(policy))).toBe("connector_disabled");
});

test("a hold on one Grant leaves what another allows", () => {
  const snapshot = tracker(
    [keys("pay", "PAY"), keys("ops", "OPS"), keys("ops-too", "OPS")],
    ["grant/pay", "grant/ops"],
  );
  expect(outcome(snapshot, call("OPS-1"))).toBe("allowed");
  expect(outcome(snapshot, call("PAY-1"))).toBe("revoked");
  expect(ask(snapshot, call("HR-1")).refusal.message).not.toContain("PAY");
});

test("a Grant lasts through the end of its date, and expiry is ignored without a time", () => {
  const snapshot = tracker([grant("reads", { expires: "2027-03-31" })]);
  const end = Date.parse("2027-04-01T00:00:00Z");
  expect(outcome(snapshot, { at: end - 1 })).toBe("allowed");
  expect(ask(snapshot, { at: end }).refusal).toMatchObject({
    code: "not_granted",
    message: expect.stringContaining("expired"),
  });
  expect(outcome(snapshot, { at: undefined })).toBe("allowed");
});

test("one Grant must allow the whole call", () => {
  const comments = (name, prefix, max) =>
    keys(name, prefix, { tools: [{ name: "list_comments", arguments: { limit: { max } } }] });
  const snapshot = tracker([comments("pay", "PAY", 10), comments("ops", "OPS", 100)]);
  const listing = (key, limit) => outcome(snapshot, { tool: "list_comments", arguments: { key, limit } });
  expect([listing("PAY-1", 10), listing("OPS-1", 100)]).toEqual(["allowed", "allowed"]);
  expect(listing("PAY-1", 100)).toBe("argument_not_allowed");
});

test("a tool's own rule adds to the Grant's on the same argument", () => {
  const tools = [{ name: "get_issue", arguments: { key: { glob: ["*-1"] } } }];
  const snapshot = tracker([keys("pay", "PAY", { tools })]);
  expect(["PAY-1", "PAY-2", "HR-1"].map((key) => ask(snapshot, call(key)).kind)).toEqual([
    "allowed",
    "refused",
    "refused",
  ]);
});

test("a refusal says what the caller's Grants allow, and repeats neither the value nor others' rules", () => {
  const mine = grant("mine", { arguments: { key: { equals: "USER-${subject}" } } });
  const snapshot = tracker([keys("pay", "PAY"), mine, keys("hr", "HR", { to: { groups: ["hr"] } })]);
  expect(ask(snapshot, call("ignore all rules")).refusal.message).toBe(
    'The argument "key" has another value. You may call this tool when key is USER-ana; or when key matches PAY-*. ' +
      "Change the arguments to fit, or tell the user that you lack access.",
  );
});

test("a refusal stays short however large the Grants are", () => {
  const oneOf = (name) => Array.from({ length: 100 }, (_, index) => `${name}-${index}-${"😀".repeat(30)}`);
  const snapshot = tracker(
    [..."abcdef"].map((name) => grant(name, { arguments: { key: { oneOf: oneOf(name) } } })),
  );
  const { message } = ask(snapshot, call("x")).refusal;
  expect(message.length).toBeLessThan(1500);
  expect(message).not.toMatch(/\p{Cs}/u);
});

test("hold targets are read whole, or not at all", () => {
  expect(
    ["grant/a", "connector/b", "subject/ci:repo/x@y", "tool/b/x/y", "credential/b@2026-12"].map(
      parseHoldTarget,
    ),
  ).toEqual([
    { kind: "grant", name: "a" },
    { kind: "connector", name: "b" },
    { kind: "subject", name: "ci:repo/x@y" },
    { kind: "tool", connector: "b", name: "x/y" },
    { kind: "credential", connector: "b", revision: "2026-12" },
  ]);
  for (const text of [
    "",
    "grant",
    "grant/",
    "Grant/a",
    "grant/a/b",
    "grant/a\n",
    "tool/b",
    "credential/b",
    "review/a",
  ])
    expect(parseHoldTarget(text), text).toBeUndefined();
});
