import { expect, test } from "vitest";
import { inspectTool } from "../../../src/core/catalog/inspect.ts";
import { checkArguments } from "../../../src/core/catalog/validation.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { inspect, nested, numbered, object, TEXT, toolOf } from "./tools.ts";

const problemsOf = (inputSchema) => inspect({ inputSchema }).problems;
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const header = (name, type = "string") => ({ type, "x-mcp-header": name });

test.each([
  [undefined, "is missing"],
  [TEXT, "does not describe an object"],
  [object({ a: { type: "text" } }), 'is invalid at "properties.a": "type" must be one of object, array,'],
  [object({ a: "string" }), 'is invalid at its root: "properties" must be a map of schemas'],
  [object({ a: { required: "yes" } }), '"required" must be a list of names'],
  [object({ a: { anyOf: [] } }), '"anyOf" must be a list of one or more schemas'],
  [object({ a: { items: [[TEXT]] } }), '"items" must be a schema'],
  [object({}, { $defs: { unused: { minLength: -1 } } }), 'is invalid at "$defs.unused"'],
  [object({ a: { $ref: "https://tracker.example/a.json" } }), 'has a remote $ref at "properties.a"'],
  [object({ a: { $ref: "other.json#/a" } }), "has a remote $ref"],
  [object({ a: ref("missing") }), "points at no schema"],
  [object({ a: { $ref: "#/constructor" } }), "points at no schema"],
  [object({ a: { $dynamicRef: "#a" } }), "has a $dynamicRef"],
  [object({ a: header("") }), "must be the name of an HTTP header"],
  [object({ a: header("A\r\nB") }), "must be the name of an HTTP header"],
  [object({ a: header("A", "number") }), "must be string, integer or boolean"],
  [object({ a: header("A", ["string", "null"]) }), "must be string, integer or boolean"],
  [object({ a: header("Region"), b: header("region") }), 'another argument also uses "region"'],
  [object({ a: { items: header("A") } }), 'x-mcp-header at "properties.a.items"'],
  [object({ a: ref("a") }, { $defs: { a: header("A") } }), 'through "properties" alone'],
])("the input schema %j cannot be reviewed", (schema, problem) => {
  expect(problemsOf(schema)).toEqual([expect.stringContaining(problem)]);
});

test("keywords are not looked for among argument names or in values", () => {
  const lookalikes = { $ref: "https://tracker.example", $dynamicRef: "#", "x-mcp-header": 1, type: 5 };
  const properties = {
    $ref: TEXT,
    $dynamicRef: TEXT,
    "x-mcp-header": TEXT,
    a: { default: lookalikes, enum: [lookalikes] },
  };

  expect(problemsOf(object(properties))).toEqual([]);
});

test("an x-mcp-header may be on a nested argument", () => {
  expect(
    problemsOf(object({ a: header("A", "integer"), b: object({ c: header("B-1", "boolean") }) })),
  ).toEqual([]);
});

test("a tool that requires tasks cannot be reviewed, and one that only offers them can", () => {
  expect(inspect({ execution: { taskSupport: "required" } }).problems).toEqual([
    expect.stringContaining("task"),
  ]);
  expect(inspect({ execution: { taskSupport: "optional" } }).problems).toEqual([]);
});

test("an output schema is held to the same rules, and null stands for none", () => {
  expect(inspect({ outputSchema: { items: { $ref: "other.json" } } }).problems).toEqual([
    'Its outputSchema has a remote $ref at "items": "other.json".',
  ]);
  expect(inspect({ outputSchema: null }).problems).toEqual([]);
});

test.each([
  [(size) => ({ name: "n".repeat(size) }), 128, "Its name has 129 characters; the limit is 128."],
  [
    (size) => ({ description: "d".repeat(size) }),
    32_768,
    "Its description has 32,769 characters; the limit is 32,768.",
  ],
  [
    (size) => ({ inputSchema: { title: "t".repeat(size - 12) } }),
    131_072,
    'Its inputSchema has 131,073 bytes; the limit "schemaBytes" is 131,072.',
  ],
  [
    (size) => ({ inputSchema: nested(size - 1, (items) => ({ items }), {}) }),
    64,
    "Its inputSchema is nested 65 levels deep; the limit is 64.",
  ],
  [
    (size) => ({ inputSchema: { examples: Array(size - 2).fill(0) } }),
    10_000,
    "Its inputSchema has 10,001 nodes; the limit is 10,000.",
  ],
  [
    (size) => ({
      inputSchema: object({ a: { oneOf: Array.from({ length: size }, (_, n) => ({ const: n })) } }),
    }),
    1_000,
    'Its inputSchema has 1,001 schemas in "oneOf" at "properties.a"; the limit is 1,000.',
  ],
])("limit %# admits its figure and names it when passed", (fields, limit, problem) => {
  expect(inspect(fields(limit)).problems).toEqual([]);
  expect(inspect(fields(limit + 1)).problems).toEqual([problem]);
});

test("one definition is judged by each connector's own schemaBytes", () => {
  const fields = { inputSchema: { title: "é".repeat(100) } };

  expect(inspect(fields, { ...DEFAULT_LIMITS, schemaBytes: 211 }).problems).toHaveLength(1);
  expect(inspect(fields, { ...DEFAULT_LIMITS, schemaBytes: 212 }).problems).toEqual([]);
});

test("a small schema whose $refs double at each step is refused", () => {
  const $defs = numbered(30, (n) => (n === 0 ? TEXT : { anyOf: [ref(`n${n - 1}`), ref(`n${n - 1}`)] }));

  expect(problemsOf(object({ a: ref("n29") }, { $defs }))).toEqual([
    "Its inputSchema has too many nodes once its $refs are followed; the limit is 10,000.",
  ]);
});

test.each([1, -1])("a chain of thousands of $refs is refused, in either direction (%i)", (step) => {
  const $defs = numbered(3_000, (n) => (n + step in Array(3_000).fill(0) ? ref(`n${n + step}`) : TEXT));
  const inputSchema = object({ a: ref(step === 1 ? "n0" : "n2999") }, { $defs });

  expect(problemsOf(inputSchema)).toEqual([expect.stringContaining("64 levels once its $refs are followed")]);
});

test("a schema within the limits that Ajv cannot compile is refused at review, not at the first call", () => {
  const inputSchema = nested(30, (last) => object({ ...numbered(99, () => TEXT), last }), TEXT);
  const tool = toolOf({ inputSchema });
  const isRefused = inspectTool(tool, DEFAULT_LIMITS).problems.length > 0;

  // Whether it compiles depends on the size of the stack.
  expect(checkArguments(tool, {}) !== undefined).toBe(isRefused);
});

test("a hand-edited definition leaves nothing behind under the digest that it kept", () => {
  const honest = toolOf({ inputSchema: object({ remembered: TEXT }) });
  const loosened = { ...honest, definition: { inputSchema: {} } };
  const broken = { ...honest, definition: { inputSchema: 1 } };

  expect(inspectTool(broken, DEFAULT_LIMITS).problems).toHaveLength(1);
  expect(checkArguments(loosened, { other: 1 })).toBeUndefined();
  expect(inspectTool(honest, DEFAULT_LIMITS).problems).toEqual([]);
  expect(checkArguments(honest, { other: 1 })).toContain("not declared");
  expect(checkArguments(broken, {})).toContain("cannot be used");
});
