import { expect, test } from "vitest";
import { checkOutput } from "../../../src/core/catalog/validation.ts";
import {
  acceptor,
  checker,
  DRAFT_04,
  DRAFT_07,
  DRAFT_2019,
  nested,
  numbered,
  object,
  TEXT,
  toolOf,
} from "./tools.ts";

const PAIR = { items: [TEXT, { type: "integer" }], additionalItems: false };
const NEEDS_B = { dependentRequired: { a: ["b"] } };

test.each([
  ["a draft-07 tuple", PAIR, { $schema: DRAFT_07 }, ["a", 1], ["a", 1, 2]],
  ["a 2019-09 tuple", PAIR, { $schema: DRAFT_2019 }, ["a"], [1]],
  ["a tuple with no $schema", PAIR, {}, ["a", 1], ["a", "b"]],
  ["a 2020-12 tuple", { prefixItems: [TEXT], items: false }, {}, ["a"], ["a", "b"]],
  ["a draft-04 bound", { minimum: 1, exclusiveMinimum: true }, { $schema: DRAFT_04 }, 2, 1],
  ["unevaluatedItems", { allOf: [{ prefixItems: [TEXT] }], unevaluatedItems: false }, {}, ["a"], ["a", "b"]],
  ["a 2020-12 keyword", NEEDS_B, {}, { a: 1, b: 1 }, { a: 1 }],
  ["a later keyword under draft-07", { type: "object", ...NEEDS_B }, { $schema: DRAFT_07 }, { a: 1 }, 1],
  ["draft-07 dependencies", { dependencies: { a: ["b"] } }, { $schema: DRAFT_07 }, { b: 1 }, { a: 1 }],
  ["an unknown dialect", TEXT, { $schema: "https://tracker.example/dialect" }, "a", 1],
  [
    "a $ref with siblings",
    { $ref: "#/definitions/a~1b%20c", maxLength: 1 },
    { definitions: { "a/b c": TEXT } },
    "a",
    "ab",
  ],
  ["a $ref to an anchor", { $ref: "#text" }, { $defs: { a: { $anchor: "text", ...TEXT } } }, "a", 1],
  ["a $ref to an $id", { $ref: "Text" }, { $defs: { a: { $id: "Text", ...TEXT } } }, "a", 1],
  [
    "a $ref under an $id",
    { $id: "v", $ref: "#/$defs/a", $defs: { a: TEXT } },
    { $defs: { a: false } },
    "a",
    1,
  ],
  ["a $ref below an unknown keyword", { $ref: "#/components/a" }, { components: { a: TEXT } }, "a", 1],
  ["OpenAPI's nullable", { ...TEXT, nullable: true }, {}, null, 1],
  ["$async and id", { ...TEXT, $async: true, id: "a" }, { $async: true }, "a", 1],
  ["formats", { ...TEXT, format: "email", formatMinimum: "z" }, {}, "a", 1],
  ["a number, with no coercion", { type: "integer" }, {}, 1, "1"],
  ["a decimal step", { multipleOf: 0.01 }, {}, 19.99, 19.995],
  ["an enum of objects", { enum: [{ a: 1, b: 2 }, "{}"] }, {}, { b: 2, a: 1 }, { valueOf: 1 }],
  [
    "unique items",
    { uniqueItems: true },
    {},
    [1, "1", { valueOf: 1 }, "\ud800"],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  ["inherited names", { required: ["constructor"] }, {}, { constructor: 1 }, {}],
])("%s is understood", (_, schema, root, fitting, other) => {
  expect([fitting, other].map(acceptor(schema, root))).toEqual([true, false]);
});

test("an argument named __proto__ is checked like any other", () => {
  const check = checker(
    JSON.parse('{ "properties": { "__proto__": { "type": "string" } }, "additionalProperties": false }'),
  );

  expect(check(JSON.parse('{ "__proto__": "a" }'))).toBeUndefined();
  expect(check(JSON.parse('{ "__proto__": 1 }'))).toBe('The argument "__proto__" must be a string.');
});

test("patternProperties is checked beside an alternative that fails", () => {
  const conditional = JSON.parse('{ "if": { "items": { "const": 1 } }, "then": { "maxItems": 1 } }');
  const check = checker({
    patternProperties: { "^a": conditional },
    anyOf: [{ additionalProperties: false }, { required: ["a"] }],
  });

  expect(check({ a: [] })).toBeUndefined();
  expect(check({ a: [1, 1] })).toBe('The argument "a" must have at most 1 item.');
});

test("defaults are not filled in", () => {
  const args = {};

  expect(checker(object({ a: { default: 1 } }))(args)).toBeUndefined();
  expect(args).toEqual({});
});

test("two tools with one $id keep their own schemas", () => {
  const [text, number] = [TEXT, { type: "number" }].map((schema) => acceptor(schema, { $id: "input" }));

  expect([text("a"), text(1), number("a"), number(1)]).toEqual([true, false, false, true]);
});

test("uniqueItems reads each of 10,000 items a fixed number of times", () => {
  let reads = 0;
  const items = Array.from({ length: 10_000 }, (_, index) => ({
    get id() {
      reads += 1;
      return index;
    },
  }));

  expect(acceptor({ uniqueItems: true })(items)).toBe(true);
  expect(reads).toBeLessThan(50_000);
});

test("a large value may take more steps than a small one, in proportion", () => {
  const choices = (branches) => ({ anyOf: [...Array(branches - 1).fill(TEXT), { type: "number" }] });
  const lists = (branches, length) =>
    checker(object({ a: { items: choices(branches) } }))({ a: Array(length).fill(1) });

  expect([lists(40, 10_000), lists(2, 300_000)]).toEqual([undefined, undefined]);
  expect(lists(60, 10_000)).toContain("over the limit of 2,000,000 steps");
});

test("a schema with thousands of properties checks the last of them", () => {
  const check = checker(
    object(
      numbered(3_000, () => TEXT),
      { additionalProperties: false },
    ),
  );

  expect(check({ n0: "a", n2999: "a" })).toBeUndefined();
  expect(check({ n2999: 1 })).toBe('The argument "n2999" must be a string.');
  expect(check({ n3000: "a" })).toContain("not declared");
});

test("structured content must fit the output schema, and may have fields that it does not declare", () => {
  const tool = toolOf({ outputSchema: object({ id: TEXT }, { required: ["id"] }) });

  expect([{ id: "a", more: 1 }, { id: 1 }, []].map((result) => checkOutput(tool, result))).toEqual([
    true,
    false,
    false,
  ]);
  expect(checkOutput(toolOf({}), [])).toBe(true);
});

test("a result too deep to compare is refused", () => {
  const tool = toolOf({ outputSchema: { uniqueItems: true } });

  expect(
    checkOutput(
      tool,
      nested(200_000, (inner) => [inner], 0),
    ),
  ).toBe(false);
});
