import { expect, test } from "vitest";
import { compileFiles } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, toFiles } from "../../support/manifests.ts";

const inputSchema = {
  type: "object",
  required: ["key"],
  properties: {
    key: { type: "string" },
    limit: { type: "integer" },
    cursor: { anyOf: [{ type: "string" }, { type: "null" }] },
    labels: { type: "array", items: { type: "string" } },
    filter: { type: "object", properties: { team: { type: "string" } }, required: ["team"] },
    input: { type: "object" },
  },
};

function diagnosticsOf(path, rule) {
  const tools = reviewed({ search: { inputSchema } });
  const grantWithRule = grant("reads", { tools: [{ name: "search", arguments: { [path]: rule } }] });
  return compileFiles(toFiles(connector(), review("tracker", { tools }), grantWithRule)).diagnostics;
}

test.each([
  ["key", { equals: "5" }],
  ["limit", { oneOf: [1, 2], max: 2.5 }],
  ["cursor", { glob: ["a*"] }],
  ["labels.*", { oneOf: ["bug"] }],
  ["filter.team", { absent: true }],
  ["input.any.thing", { equals: 5 }],
])("the argument %s accepts the rule %j", (path, rule) => {
  expect(diagnosticsOf(path, rule)).toEqual([]);
});

test.each([
  ["key", { equals: 5 }, 'Quote it: "5".'],
  ["cursor", { oneOf: [true] }, 'Quote it: "true".'],
  ["limit", { equals: "5" }, "without quotes"],
  ["limit", { equals: 1.5 }, "the number 1.5 can never match"],
  ["limit", { glob: ["1*"] }, '"glob" can never match'],
  ["key", { max: 5 }, '"max" can never match'],
  ["labels", { oneOf: ["bug"] }, 'write "labels.*"'],
  ["filter", { equals: "pay" }, "Put the rule on one of its fields"],
  ["key", { absent: true }, "is required"],
  ["filter.taem", { absent: true }, 'Did you mean "team"?'],
  ["fliter.team", { equals: "pay" }, 'Did you mean "filter"?'],
  ["constructor", { absent: true }, "has no argument"],
])("the argument %s with the rule %j is an error that says %s", (path, rule, advice) => {
  expect(diagnosticsOf(path, rule)).toMatchObject([
    { severity: "error", file: "grants/reads.yaml", line: 10, message: expect.stringContaining(advice) },
  ]);
});

test("one value of the wrong type among valid ones is a warning", () => {
  expect(diagnosticsOf("key", { oneOf: ["a", 5] })).toMatchObject([
    { severity: "warning", code: "rule_never_matches" },
  ]);
});

test("a rule for all of a Grant's tools needs the argument in each", () => {
  const both = grant("reads", {
    tools: ["get_issue", "list_comments"],
    arguments: { limit: { max: 5, optional: true } },
  });
  expect(compileFiles(toFiles(connector(), review(), both)).diagnostics).toMatchObject([
    {
      code: "unknown_argument",
      message: expect.stringContaining('Tool "get_issue" has no argument "limit"'),
    },
  ]);
});

test("a wildcard in a path rule is an error, since it would exclude nothing", () => {
  expect(diagnosticsOf("key", { path: { except: ["secrets/**", "keys"] } })).toMatchObject([
    { severity: "error", line: 13, message: expect.stringContaining("except[0] has a *") },
  ]);
});
