import { expect, test } from "vitest";
import { ArgumentRuleSchema } from "../../../src/core/manifest/kinds/grant.ts";
import { rulesImply } from "../../../src/core/policy/compare-rules.ts";
import { hasUnknownCondition } from "../../../src/core/policy/conditions/table.ts";

const on = (rule) => [{ path: "key", rule }];

test("the table of conditions has every field that a rule may be written with", () => {
  const fields = Object.keys(ArgumentRuleSchema.properties);
  expect(fields.filter((field) => hasUnknownCondition({ [field]: true }))).toEqual([]);
});

test.each([
  ["a listed value", on({ equals: "a" }), on({ future: 5 })],
  ["a list of values", on({ oneOf: ["a", "b"] }), on({ glob: ["*"], future: 5 })],
  ["an absent argument", on({ absent: true }), on({ optional: true, future: 5 })],
  ["the same rule without it", on({ glob: ["a*"] }), on({ glob: ["a*"], future: 5 })],
  ["no rule", [], on({ future: 5 })],
])("a rule with an unknown condition is neither narrower nor wider than %s", (_, known, unknown) => {
  expect(rulesImply(known, unknown)).toBe(false);
  expect(rulesImply(unknown, known)).toBe(false);
});
