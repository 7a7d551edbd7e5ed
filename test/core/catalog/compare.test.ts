import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { diffTool } from "../../../src/core/manifest/diff.ts";
import { renderYaml } from "../../../src/core/manifest/render.ts";
import { numbered, object, TEXT } from "./tools.ts";

const taking = (properties, more) => ({ inputSchema: object(properties, more) });
const giving = (properties) => ({ outputSchema: object(properties) });
const worded = (description) => ({ ...TEXT, description });

test.each([
  [{ description: "a" }, { description: "b", title: "B" }, ["rewords the description", "rewords the title"]],
  [{ annotations: { title: "a" } }, { annotations: { title: "b" } }, ["rewords the title"]],
  [
    taking({ a: { anyOf: [worded("a")] } }),
    taking({ a: { anyOf: [worded("b")] } }),
    ['rewords the argument "a"'],
  ],
  [giving({ a: worded("a") }), giving({ a: worded("b") }), ['rewords the result field "a"']],
  [taking({}), taking({ page: TEXT }), ['adds the optional argument "page"']],
  [
    taking({ a: { items: object({}) } }),
    taking({ a: { items: object({ b: TEXT }) } }),
    ['adds the optional argument "a.*.b"'],
  ],
  [
    taking({}),
    taking({ a: { $ref: "#/$defs/A" } }, { $defs: { A: TEXT } }),
    ['adds the definition "A" to the inputSchema', 'adds the optional argument "a"'],
  ],
  [
    taking({ a: { enum: [1, 2] } }),
    taking({ a: { enum: [2, 1] } }, { required: [] }),
    ["restates the inputSchema with the same meaning"],
  ],
  [taking({ a: TEXT, b: TEXT }), taking({ b: TEXT, a: TEXT }), []],
])("%j may become %j", (before, after, changes) => {
  expect(compareTools(before, after)).toEqual({ compatible: true, changes });
});

test.each([
  [taking({}), taking({ a: TEXT }, { required: ["a"] }), 'adds the required argument "a"'],
  [taking({ a: TEXT }), taking({ a: TEXT }, { required: ["a"] }), 'makes the argument "a" required'],
  [taking({ a: TEXT }, { required: ["a"] }), taking({ a: TEXT }), 'makes the argument "a" optional'],
  [taking({}), taking({}, { required: ["a"] }), 'makes the argument "a" required'],
  [taking({ a: TEXT }, { required: ["a"] }), taking({}), 'removes the argument "a"'],
  [taking({ description: TEXT }), taking({}), 'removes the argument "description"'],
  [
    taking({ title: TEXT }),
    taking({ title: { type: "number" } }),
    'changes "type" of the argument "title" from "string" to "number"',
  ],
  [
    taking({ a: { const: { title: "a" } } }),
    taking({ a: { const: { title: "b" } } }),
    'changes "const" of the argument "a" from {"title":"a"} to {"title":"b"}',
  ],
  [taking({ a: {} }), taking({ a: { default: true } }), 'sets "default" of the argument "a" to true'],
  [
    taking({ a: { enum: ["get"] } }),
    taking({ a: { enum: ["get", "drop"] } }),
    'allows "drop" for the argument "a"',
  ],
  [taking({ a: true }), taking({ a: false }), 'changes the argument "a" from true to false'],
  [
    taking({}, { not: object({}) }),
    taking({}, { not: object({ a: TEXT }) }),
    'adds the optional argument "a"',
  ],
  [
    taking({}, { $defs: { A: TEXT } }),
    taking({}, { $defs: { A: {} } }),
    'removes "type" of the argument "<A>"',
  ],
  [giving({}), giving({ a: TEXT }), 'adds the optional result field "a"'],
  [giving({}), {}, 'removes "outputSchema"'],
  [
    { annotations: { readOnlyHint: true } },
    { annotations: { readOnlyHint: false } },
    'changes the annotation "readOnlyHint" from true to false',
  ],
  [{}, { annotations: { readOnlyHint: false, idempotentHint: false } }, "spells out default annotations"],
  [{ vendor: { description: "a" } }, { vendor: {} }, 'changes "vendor" from {"description":"a"} to {}'],
  [{ description: "a" }, { description: 1 }, 'changes "description" from "a" to 1'],
])("%j needs review to become %j", (before, after, change) => {
  expect(compareTools(before, after)).toEqual({ compatible: false, changes: [change] });
});

test("a change that needs review comes first, however many others there are", () => {
  const { changes } = compareTools(taking({ z: TEXT }), taking(numbered(100, () => TEXT)));

  expect([changes[0], changes.length, changes.at(-1)]).toEqual([
    'removes the argument "z"',
    21,
    "and 81 more",
  ]);
});

test("a diff shows the changed lines under the keys that hold them", () => {
  const [before, after] = ["The key.", "The id."].map((text) => taking({ a: TEXT, key: worded(text) }));

  expect(diffTool(before, before)).toBe("");
  expect(diffTool(before, after).split("\n")).toEqual([
    "@@ -5,4 +5,4 @@ inputSchema.properties.key",
    "       type: string",
    "     key:",
    "       type: string",
    "-      description: The key.",
    "+      description: The id.",
  ]);
});

test("a missing side makes a diff of all added or all removed lines", () => {
  expect(diffTool(undefined, { title: "A" })).toBe("@@ -0,0 +1,1 @@\n+title: A");
  expect(diffTool({ title: "A" }, undefined)).toBe("@@ -1,1 +0,0 @@\n-title: A");
});

test("two large definitions with nothing in common still get a correct diff", () => {
  const [before, after] = ["a", "b"].map((mark) => ({
    examples: Array.from({ length: 5_000 }, (_, n) => mark + n),
  }));

  expect(applyPatch(renderYaml(before), diffTool(before, after))).toBe(renderYaml(after));
});
