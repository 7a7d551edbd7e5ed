import { expect, test } from "vitest";
import { ruledArguments } from "../../../src/core/policy/argument-rules.ts";
import { accepts, problem } from "./world.ts";

test("equals and oneOf compare type and value, and coerce nothing", () => {
  expect([5, "5", 5.5, [5], true].map((value) => accepts({ equals: 5 }, value))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  expect([false, 0, "", "false"].map((value) => accepts({ equals: false }, value))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(["a", 1, "A", "1"].map((value) => accepts({ oneOf: ["a", 1] }, value))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("min and max are inclusive, hold at zero and take only numbers", () => {
  const range = { min: 0, max: 50 };
  expect([0, 50, 0.5].every((value) => accepts(range, value))).toBe(true);
  expect([-1, 50.01, "5", true, Number.NaN].some((value) => accepts(range, value))).toBe(false);
  expect(accepts({ max: 0 }, 1)).toBe(false);
  expect(accepts({ min: 0 }, 1e9)).toBe(true);
});

test("every condition of a rule must hold", () => {
  const rule = { glob: ["PAY-*"], oneOf: ["PAY-1", "HR-1"] };
  expect(["PAY-1", "PAY-2", "HR-1"].map((value) => accepts(rule, value))).toEqual([true, false, false]);
});

test("a ruled argument must be present unless the rule is optional, and null is never a way out", () => {
  expect(problem({ limit: { max: 50 } }, {})).toBe("is missing");
  const optional = { limit: { max: 50, optional: true } };
  expect(problem(optional, {})).toBeUndefined();
  expect(problem(optional, { limit: 51 })).toBe("is out of range");
  expect(problem(optional, { limit: null })).toBe("is null");
  expect(problem(optional, { limit: [] })).toBe("is an empty array");
});

test("absent refuses any value, even an empty one", () => {
  expect(problem({ filename: { absent: true } }, { other: 1 })).toBeUndefined();
  expect([null, "", false, 0, [], {}].some((value) => accepts({ absent: true }, value))).toBe(false);
});

test("a dotted path goes through objects only", () => {
  const rules = { "filter.team": { equals: "pay", optional: true } };
  expect(problem(rules, { filter: { team: "pay" } })).toBeUndefined();
  expect(problem(rules, {})).toBeUndefined();
  expect(problem(rules, { filter: { team: "hr" } })).toBe("has another value");
  for (const filter of [null, '{"team":"hr"}', [{ team: "hr" }]])
    expect(problem(rules, { filter })).toBe("is not in an object");
  expect(problem({ "list.0": { equals: 1 } }, { list: [1] })).toBe("is not in an object");
});

test("a star rules each item of an array, which must have some", () => {
  const rules = { "edits.*.labels.*": { oneOf: ["bug"] } };
  const edits = (...labels) => ({ edits: labels.map((one) => (one === undefined ? {} : { labels: one })) });
  expect(problem(rules, edits(["bug"], ["bug", "bug"]))).toBeUndefined();
  expect(problem(rules, edits(["bug"], ["bug", "secret"]))).toBe("has another value");
  expect(problem(rules, edits(["bug"], undefined))).toBe("is missing");
  expect(problem(rules, edits(["bug"], []))).toBe("is in an empty array");
  expect(problem(rules, edits("bug"))).toBe("is not in an array");
  expect(problem(rules, edits({ "*": "bug" }))).toBe("is not in an array");
  expect(problem(rules, edits([null]))).toBe("is null");
});

test("constructor and __proto__ are ordinary keys", () => {
  expect(problem({ constructor: { absent: true } }, {})).toBeUndefined();
  const rules = { "__proto__.role": { equals: "reader" } };
  expect(problem(rules, {})).toBe("is missing");
  expect(problem(rules, JSON.parse('{"__proto__":{"role":"reader"}}'))).toBeUndefined();
});

test("a key that differs only in case cannot stand in for a ruled one", () => {
  expect(problem({ repo: { equals: "api" } }, { repo: "api", Repo: "hr" })).toMatch(/differs only in case/);
  expect(problem({ "input.as": { absent: true } }, { input: { aſ: "root" } })).toMatch(
    /differs only in case/,
  );
});

test("${subject} is the caller's subject as literal text, filled in once", () => {
  const rule = { equals: "user:${subject}" };
  expect(accepts(rule, "user:ana")).toBe(true);
  expect(accepts(rule, "user:bob")).toBe(false);
  expect(accepts(rule, "user:${subject}")).toBe(false);
  expect(accepts(rule, "user:$&${subject}", "$&${subject}")).toBe(true);
  expect(accepts(rule, "user:repo:acme/api", "repo:acme/api")).toBe(true);
});

test("a missing variable never matches", () => {
  for (const value of ["", "${project}", "undefined"])
    expect(accepts({ equals: "${project}" }, value)).toBe(false);
  expect(accepts({ equals: "${subject}" }, "", "")).toBe(false);
  expect(accepts({ glob: ["${subject}*"] }, "x", "")).toBe(false);
});

test("a rule that errors denies", () => {
  expect(problem({ key: { glob: "not a list" } }, { key: "x" })).toBe("could not be checked");
});

test("a receipt keeps the top-level arguments that a rule touches", () => {
  const permit = { rules: ["filter.team", "__proto__", "limit"].map((path) => ({ path, rule: {} })) };
  const args = JSON.parse('{"filter":{"team":"pay","text":"x"},"__proto__":1,"body":"private"}');
  expect(JSON.stringify(ruledArguments(permit, args))).toBe(
    '{"filter":{"team":"pay","text":"x"},"__proto__":1}',
  );
});
