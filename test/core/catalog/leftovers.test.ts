import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { checkRuleAgainstSchema } from "../../../src/core/compile/rule-schema.ts";
import { acceptor, checker, inspect, listedToClients, object, TEXT } from "./tools.ts";

const NEEDED = { ...TEXT, required: true };
const metaSchema = new Ajv2020();

test.each([
  [object({ a: NEEDED, b: { ...TEXT, required: false } }), object({ a: TEXT, b: TEXT }, { required: ["a"] })],
  [
    object({ a: NEEDED, b: NEEDED }, { required: ["b"] }),
    object({ a: TEXT, b: TEXT }, { required: ["b", "a"] }),
  ],
  [object({ a: NEEDED }, { required: true }), object({ a: TEXT }, { required: ["a"] })],
  [
    object({ a: { required: true, items: object({ b: NEEDED }, { required: true }) } }),
    object({ a: { items: object({ b: TEXT }, { required: ["b"] }) } }, { required: ["a"] }),
  ],
  [object({ a: { type: "any" }, b: { type: "file" } }), object({ a: {}, b: {} })],
  [object({ a: { type: ["null", TEXT] } }), object({ a: { anyOf: [{ type: "null" }, TEXT] } })],
  [object({}, { dependencies: { a: "b" } }), object({}, { dependencies: { a: ["b"] } })],
  [object({ a: { minimum: "1", maxLength: "20" } }), object({ a: { minimum: 1, maxLength: 20 } })],
  [object({ a: { enum: null, const: null } }, { required: null }), object({ a: { const: null } })],
  [object({ a: object([]), b: object(null) }, { $defs: [] }), object({ a: object({}), b: object({}) })],
  [object({ a: [], b: { additionalProperties: [] } }), object({ a: {}, b: { additionalProperties: {} } })],
])("%j is reviewable with a warning, and is listed as %j", async (schema, listed) => {
  const untouched = structuredClone(schema);
  const definition = { inputSchema: schema, outputSchema: schema };
  const whole = [{ name: "tool", inputSchema: listed, outputSchema: listed }];

  expect(inspect(definition)).toEqual({
    problems: [],
    warnings: [
      expect.stringMatching(/^Its inputSchema .* old/),
      expect.stringMatching(/^Its outputSchema .* old/),
    ],
  });
  expect(await listedToClients([listedTool("tool", definition, [])])).toEqual([whole, whole]);
  expect(metaSchema.validateSchema(listed)).toBe(true);
  expect(schema).toEqual(untouched);
});

test("the warning says where the keyword is", () => {
  expect(inspect({ inputSchema: object({ key: NEEDED }) }).warnings[0]).toContain(
    '"required" at "properties.key"',
  );
});

test("a property that says it is required is required: for a call, a rule and a change", () => {
  const inputSchema = object({ a: NEEDED, b: { ...TEXT, required: false } });
  const tool = { name: "tool", reviewed: { definition: { inputSchema } } };
  const absent = (path) => checkRuleAgainstSchema(tool, path, { absent: true }, () => "")?.code;

  expect([{ a: "" }, { b: "" }].map(checker(inputSchema))).toEqual([
    undefined,
    'The argument "a" is required.',
  ]);
  expect(["a", "b"].map(absent)).toEqual(["rule_never_matches", undefined]);
  expect(compareTools({ inputSchema: object({}) }, { inputSchema: object({ a: NEEDED }) })).toEqual({
    compatible: false,
    changes: ['adds the required argument "a"'],
  });
});

test("an argument named required, and data that looks like a leftover, stay as they are", () => {
  const inputSchema = object({
    required: { type: "boolean" },
    a: { default: { required: true, type: "any" } },
  });

  expect(inspect({ inputSchema })).toEqual({ problems: [], warnings: [] });
  expect(listedTool("tool", { inputSchema }, []).inputSchema).toEqual(inputSchema);
  expect(acceptor(object({ required: true }))({})).toBe(true);
});

test.each([[null], [[]]])("a tool whose properties are %j takes no arguments", (properties) => {
  expect(checker(object(properties))({ a: 1 })).toContain("takes no named arguments");
});

test("an output schema with a leftover that cannot be rewritten in place is left out of listings", () => {
  const outputSchema = object(
    { a: { $ref: "#/components/a" } },
    { components: { a: object({ b: NEEDED }) } },
  );

  expect(inspect({ outputSchema }).problems).toEqual([]);
  expect(listedTool("tool", { inputSchema: object({}), outputSchema }, [])).not.toHaveProperty(
    "outputSchema",
  );
});
