import { expect, test } from "vitest";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { DRAFT_04, DRAFT_07, inspect, listedToClients, object, TEXT } from "./tools.ts";

const EMPTY = object({});

function narrowed(inputSchema, rules) {
  const untouched = structuredClone(inputSchema);
  const narrowings = Object.entries(rules).map(([path, values]) => ({ path: path.split("."), values }));
  const listed = listedTool("tool", { inputSchema }, narrowings).inputSchema;
  expect(inputSchema).toEqual(untouched);
  expect(inspect({ inputSchema: listed }).problems).toEqual([]);
  return listed;
}

test.each([
  ["draft-07", object({ a: { items: [TEXT] } }, { $schema: DRAFT_07 })],
  ["a tuple with no $schema", object({ a: { items: [TEXT] } })],
  ["$defs", object({ a: { $ref: "#/$defs/a" } }, { $defs: { a: TEXT } })],
  ["a root oneOf and no type", { oneOf: [object({ a: TEXT }), object({ b: TEXT })] }],
  ["unknown keywords and formats", object({ a: { ...TEXT, format: "ticket", "x-order": 1 } })],
  ["a lookahead", object({ a: { ...TEXT, pattern: "^(?!-)" } })],
])("a schema with %s is reviewable, and reaches both clients whole", async (_, inputSchema) => {
  const whole = [{ name: "tool", inputSchema: { ...inputSchema, type: "object" } }];

  expect(inspect({ inputSchema }).problems).toEqual([]);
  expect(await listedToClients([listedTool("tool", { inputSchema }, [])])).toEqual([whole, whole]);
});

test("what would make a client reject the list is mended or left out", async () => {
  const definition = {
    title: 1,
    description: null,
    annotations: { readOnlyHint: "yes", title: "Tool", vendor: 1 },
    inputSchema: { type: ["object", "null"], properties: { a: true, b: false } },
    outputSchema: { $id: "result", properties: { id: true } },
    vendor: "kept",
  };
  const listed = listedTool("tool", definition, []);

  expect(listed).toEqual({
    name: "tool",
    annotations: { title: "Tool", vendor: 1 },
    inputSchema: object({ a: {}, b: { not: {} } }),
    outputSchema: object({ id: {} }),
    vendor: "kept",
  });
  expect(await listedToClients([listed])).toMatchObject([[{ name: "tool" }], [{ name: "tool" }]]);
  await expect(listedToClients([{ name: "tool", ...definition }])).rejects.toThrow();
});

test.each([
  [{ type: "array", items: TEXT }],
  [{}],
  [object({}, { $schema: DRAFT_04 })],
  [object({ a: { items: [TEXT] } })],
  [object({ a: { pattern: "(?P<name>a)" } })],
  [object({ a: { nullable: true } })],
  [object({ a: { enum: [] } })],
  [object({ a: { $id: "shared" } })],
  [object({ a: { $ref: "#/missing" } })],
  [object({}, { $async: true })],
])("the output schema %j is left out", (outputSchema) => {
  expect(listedTool("tool", { inputSchema: EMPTY, outputSchema }, [])).toEqual({
    name: "tool",
    inputSchema: EMPTY,
  });
});

test("an output schema whose fields are named like keywords is listed", () => {
  const outputSchema = object({ id: TEXT, format: TEXT, a: { default: { id: 1 } } });

  expect(listedTool("tool", { inputSchema: EMPTY, outputSchema }, []).outputSchema).toEqual(outputSchema);
});

test("one value is shown as const and several as enum, within what the schema already allows", () => {
  const schema = object({
    a: TEXT,
    b: true,
    c: { enum: ["x", "y", "z"] },
    d: { enum: ["x", "y"] },
    e: { enum: ["x"] },
  });
  const rules = { a: ["x"], b: [1, false], c: ["w", "x", "y"], d: ["w", "x"], e: ["w"] };

  expect(narrowed(schema, rules).properties).toEqual({
    a: { ...TEXT, const: "x" },
    b: { enum: [1, false] },
    c: { enum: ["x", "y"] },
    d: { enum: ["x"], const: "x" },
    e: { enum: ["x"] },
  });
});

test("values are shown through arrays and alternatives", () => {
  const files = (path) => ({ anyOf: [{ type: "array", items: object({ path }) }, { type: "null" }] });
  const schema = object({ files: files(TEXT), tags: { type: "array" } });

  expect(narrowed(schema, { "files.*.path": ["a"], "tags.*": ["b"] }).properties).toEqual({
    files: files({ ...TEXT, const: "a" }),
    tags: { type: "array", items: { const: "b" } },
  });
});

test("narrowing through a $ref leaves the shared definition as it was", () => {
  const $defs = { repo: object({ owner: { $ref: "#/$defs/owner" } }), owner: { enum: ["a", "b", "c"] } };
  const schema = object(
    { from: { $ref: "#/$defs/repo", description: "Source." }, to: { $ref: "#/$defs/repo" } },
    { $defs },
  );
  const from = object({ owner: { enum: ["a", "b"] } }, { description: "Source." });

  expect(narrowed(schema, { "from.owner": ["a", "b", "d"] })).toEqual(
    object({ from, to: { $ref: "#/$defs/repo" } }, { $defs }),
  );
});

test("an argument that refers to a narrowed one is not narrowed with it", () => {
  const from = { ...TEXT, "x-mcp-header": "From" };

  expect(narrowed(object({ from, to: { $ref: "#/properties/from" } }), { from: ["a"] })).toEqual(
    object({ from: { ...from, const: "a" }, to: { $ref: "#/$defs/shared1" } }, { $defs: { shared1: TEXT } }),
  );
});

test("a free-form map stays free-form", () => {
  const schema = object({ input: { type: "object" } });

  expect(narrowed(schema, { "input.channel": ["a"] })).toEqual(schema);
});
