import Value from "typebox/value";
import { expect, test } from "vitest";
import { describeAudience, describeRule } from "../../../src/core/policy/describe.ts";
import { explain } from "../../../src/core/policy/explain.ts";
import { ExplanationSchema } from "../../../src/core/policy/format.ts";
import { grant } from "../../support/manifests.ts";
import { ana, NOW, tracker } from "./world.ts";

const question = {
  caller: ana,
  connector: "tracker",
  tool: "get_issue",
  arguments: { key: "PAY-1" },
  at: NOW,
};

test("an explanation gives a verdict on every Grant of the tool", () => {
  const grants = [
    grant("a", { to: { groups: ["hr"] } }),
    grant("b", { expires: "2020-01-01" }),
    grant("c"),
    grant("d", { arguments: { key: { glob: ["OPS-*"] } } }),
    grant("e", { arguments: { key: { glob: ["PAY-*"] } } }),
  ];
  const explanation = explain(tracker(grants, ["grant/c"]), question);
  expect(Value.Check(ExplanationSchema, explanation)).toBe(true);
  expect(explanation).toMatchObject({ allowed: true, message: 'Grant "e" allows it.' });
  expect(explanation.grants.map(Object.values)).toEqual([
    ["a", "other_audience", "It is for groups hr."],
    ["b", "expired", "It expired at 2020-01-02T00:00:00.000Z."],
    ["c", "held", 'There is a hold on "grant/c".'],
    ["d", "rule_broken", 'The argument "key" does not match, and the rule is: key matches OPS-*.'],
    ["e", "allows", "It is for groups payments, when key matches PAY-*."],
  ]);
});

test("an operator is told what the caller is not: which hold, or which name was meant", () => {
  expect(explain(tracker([grant()], ["subject/ana"]), question)).toMatchObject({
    allowed: false,
    code: "revoked",
    message: 'There is a hold on "subject/ana".',
    grants: [{ verdict: "blocked" }],
  });
  expect(explain(tracker([]), { ...question, tool: "get_isue" }).message).toContain(
    'Did you mean "get_issue"?',
  );
  expect(explain(tracker([]), question).message).toBe("No Grant names this tool.");
});

test.each([
  [{ equals: "5" }, 'x is "5"'],
  [{ oneOf: [5, true, "a, b", ""] }, 'x is one of 5, true, "a, b", ""'],
  [{ min: 0, max: 5, optional: true }, "x, if given, is from 0 to 5"],
  [{ max: 0 }, "x is at most 0"],
  [{ absent: true }, "x is absent"],
  [
    { path: { within: ["a", "b"], except: ["a/c"] }, glob: ["**.md"] },
    "x matches **.md and is a repository path within a or b except a/c",
  ],
  [{ url: { origins: ["https://a.example"] } }, "x is a URL on https://a.example"],
  [{ equals: "\u001b[2J" }, "x is \\u{1b}[2J"],
])("%j reads as %j", (rule, text) => {
  expect(describeRule("x", rule)).toBe(text);
});

test("audiences read as they are written", () => {
  const audiences = [
    { groups: ["corp:payments"] },
    { subjects: ["ci-bot"] },
    { subjects: ["a", "b"], groups: ["g"] },
    { everyone: true },
  ];
  expect(audiences.map(describeAudience)).toEqual([
    "groups corp:payments",
    "subject ci-bot",
    "subjects a, b in groups g",
    "everyone",
  ]);
});
