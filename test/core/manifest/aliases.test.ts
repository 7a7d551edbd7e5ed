import { expect, test } from "vitest";
import {
  diagnosticWith,
  grantYaml,
  parse,
  parseInvalid,
  parseValid,
  ruleYaml,
  testCaseYaml,
} from "./parsing.ts";

test("aliases and merge keys give the same digest as values written out", () => {
  const short = grantYaml(
    "arguments:",
    "  a: &small { min: 1, max: 5 }",
    "  b: &loose { max: 9, optional: true }",
    "  c: *small",
    "  d: { min: 2, <<: [*small, *loose] }",
  );
  const long = grantYaml(
    "arguments:",
    "  a: { min: 1, max: 5 }",
    "  b: { max: 9, optional: true }",
    "  c: { min: 1, max: 5 }",
    "  d: { min: 2, max: 5, optional: true }",
  );
  expect(parseValid(short).digest).toBe(parseValid(long).digest);
});

test("one anchored scalar is text in a text field and a number in a numeric one", () => {
  const { spec } = parseValid(grantYaml("arguments: { a: { max: &n 1.50 }, b: { glob: [*n] } }")).manifest;
  expect(spec.arguments).toEqual({ a: { max: 1.5 }, b: { glob: ["1.50"] } });
});

test("a quoted << is an ordinary key", () => {
  expect(parseValid(testCaseYaml('{ "<<": { a: 1 } }')).manifest.spec.allow[0].arguments).toEqual({
    "<<": { a: 1 },
  });
});

test.each([
  ["{ glob: [*.md] }", "put it in quotes"],
  ["&self { <<: *self }", "inside the value"],
  ["{ <<: text, max: 1 }", "merges a map"],
])("the rule %s is refused", (rule, words) => {
  expect(parseInvalid(ruleYaml(rule))).toMatchObject({ line: 8, ...diagnosticWith("invalid_alias", words) });
});

test("an anchor is not visible in the next document", () => {
  const { diagnostics } = parse(`${ruleYaml("&r { max: 1 }")}---\n${ruleYaml("*r")}`);
  expect(diagnostics).toMatchObject([{ code: "invalid_alias", line: 17 }]);
});

test.each([
  ["lists", (below) => `[${Array(9).fill(below)}]`],
  ["merges", (below) => `{ <<: [${Array(9).fill(below)}] }`],
])("an alias bomb of %s is refused without being expanded", (_, level) => {
  const levels = Array.from(
    { length: 40 },
    (_, index) => `k${index + 1}: &a${index + 1} ${level(`*a${index}`)}`,
  );
  expect(parseInvalid(testCaseYaml(`{ k0: &a0 { x: 1 }, ${levels} }`))).toMatchObject(
    diagnosticWith("limit_exceeded", "aliases"),
  );
});

test("long text counts towards the alias limit, which a file's documents share", () => {
  const document = testCaseYaml(`{ a: &a ${"x".repeat(100_000)}, b: [${Array(60).fill("*a")}] }`);
  const { objects, diagnostics, incomplete } = parse([document, document, document].join("---\n"));
  expect(objects).toHaveLength(1);
  expect(diagnostics).toMatchObject([{ code: "limit_exceeded" }]);
  expect(incomplete).toBe(true);
});
