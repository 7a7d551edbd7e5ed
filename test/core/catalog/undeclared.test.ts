import { expect, test } from "vitest";
import { schemaAt } from "../../../src/core/catalog/argument-paths.ts";
import { acceptor, checker, object, TEXT } from "./tools.ts";

const A = object({ a: TEXT });
const B = object({ b: TEXT });
const conditional = (...parts) =>
  Object.fromEntries(["if", "then", "else"].map((key, index) => [key, parts[index]]));

test.each([
  ["properties", A, { a: "" }],
  ["a $ref", { $ref: "#/$defs/a" }, { a: "" }],
  ["allOf", { allOf: [A, B, { type: "object" }] }, { a: "", b: "" }],
  ["allOf, beside empty properties", { allOf: [object({}), A] }, { a: "" }],
  ["anyOf, beside empty properties", object({}, { anyOf: [A, B] }), { a: "" }],
  ["a nullable anyOf", { anyOf: [A, { type: "null" }] }, { a: "" }],
  ["an optional anyOf, as zod writes it", { anyOf: [{ not: {} }, A] }, { a: "" }],
  [
    "oneOf",
    {
      oneOf: [
        { ...A, required: ["a"] },
        { ...B, required: ["b"] },
      ],
    },
    { b: "" },
  ],
  ["branches that only require", { ...A, anyOf: [{ required: ["a"] }, { required: ["b"] }] }, { b: "" }],
  ["if, then and else", { ...A, ...conditional(object({ c: TEXT }), B, true) }, { a: "", b: "", c: "" }],
  ["dependentSchemas", { ...A, dependentSchemas: { a: B } }, { a: "", b: "" }],
  ["patternProperties", { ...A, patternProperties: { "^x-": TEXT } }, { "x-b": "" }],
])("an object declared through %s takes its own names and no other", (_, schema, declared) => {
  const accepts = acceptor(schema, { $defs: { a: A } });

  expect([declared, { ...declared, other: "" }, { ...declared, constructor: "" }].map(accepts)).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  [{ type: "object" }],
  [true],
  [object({})],
  [object({}, { required: ["other"] })],
  [{ anyOf: [object({}), { type: "null" }] }],
  [{ anyOf: [A, object({})] }],
  [{ allOf: [object({}), { type: "object" }] }],
  [{ $ref: "#/$defs/map" }],
  [{ ...A, additionalProperties: true }],
  [{ ...A, additionalProperties: {} }],
  [{ allOf: [A, { additionalProperties: true }] }],
  [{ anyOf: [A, { type: "object" }] }],
])("%j is a free-form map, at any depth", (schema) => {
  expect(acceptor(schema, { $defs: { map: object({}) } })({ other: { deep: [{ deeper: 1 }] } })).toBe(true);
});

test.each([
  [{ items: A }, [{ a: "" }, { z: 1 }], "v.1.z"],
  [{ prefixItems: [B], items: A }, [{ b: "" }, { a: "" }, { b: "" }], "v.2.b"],
  [{ additionalProperties: A }, { any: { z: 1 } }, "v.any.z"],
  [{ patternProperties: { "^x": A } }, { y: { z: 1 }, x: { z: 1 } }, "v.x.z"],
  [{ anyOf: [{ type: "array", items: object({ in: A }) }, TEXT] }, [{ in: { z: 1 } }], "v.0.in.z"],
  [{ ...object({ in: A }), anyOf: [object({ in: { minProperties: 1 } }), {}] }, { in: { z: 1 } }, "v.in.z"],
])("an undeclared name is found inside %j", (schema, v, path) => {
  expect(checker(object({ v: schema }))({ v })).toContain(`The argument "${path}" is not declared.`);
});

test("empty properties are a free-form map in an array or a map too, unless others are forbidden", () => {
  const map = object({});

  expect(acceptor({ items: map })([{ a: 1 }])).toBe(true);
  expect(acceptor({ additionalProperties: map })({ any: { a: 1 } })).toBe(true);
  expect(acceptor({ ...map, additionalProperties: false })({ a: 1 })).toBe(false);
  expect(acceptor({ ...map, unevaluatedProperties: false })({ a: 1 })).toBe(false);
});

test.each([[object({})], [{ allOf: [object({})] }], [{ $ref: "#/$defs/none", $defs: { none: object({}) } }]])(
  "a tool with the schema %j takes no arguments",
  (schema) => {
    const check = checker(schema);

    expect(schemaAt(schema, ["a"]).kind).toBe("undeclared");
    expect(check({})).toBeUndefined();
    expect(check(JSON.parse('{ "__proto__": 1 }'))).toBe(
      'The argument "__proto__" is not declared. The tool takes no named arguments.',
    );
  },
);

test.each([{}, { additionalProperties: false }])("a near miss gets a suggestion, with %j", (more) => {
  const check = checker(object({ perPage: TEXT, owner: TEXT }, more));

  expect(check({ per_page: "" })).toBe('The argument "per_page" is not declared. Did you mean "perPage"?');
  expect(check({ zzzzzz: "" })).toBe(
    'The argument "zzzzzz" is not declared. The tool takes "perPage", "owner".',
  );
});

const RULED = object(
  {
    key: { $ref: "#/$defs/key" },
    limit: { anyOf: [{ type: "number", allOf: [{ type: "integer" }] }, { type: "null" }] },
    files: { type: "array", items: object({ path: TEXT }) },
    pair: { type: "array", items: [TEXT, { type: "boolean" }], additionalItems: false },
    input: { type: "object" },
    inputs: object({}),
    anything: {},
  },
  { $defs: { key: { enum: ["a", "b"] } } },
);

test.each([
  ["key", { kind: "declared", types: ["string"] }],
  ["limit", { kind: "declared", types: ["integer", "null"] }],
  ["anything", { kind: "declared", types: undefined }],
  ["files.*.path", { kind: "declared", types: ["string"] }],
  ["pair.*", { kind: "declared", types: ["string", "boolean"] }],
  ["input.channel.*.id", { kind: "free-form" }],
  ["inputs.environment", { kind: "free-form" }],
  ["files.*.name", { kind: "undeclared", siblings: ["path"] }],
  ["files.path", { kind: "undeclared", siblings: ["*"] }],
  ["key.*", { kind: "undeclared", siblings: [] }],
  ["constructor", { kind: "undeclared", siblings: Object.keys(RULED.properties) }],
])("the rule path %s is %j", (path, expected) => {
  expect(schemaAt(RULED, path.split("."))).toEqual(expected);
});
