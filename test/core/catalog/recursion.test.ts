import { expect, test } from "vitest";
import { schemaAt } from "../../../src/core/catalog/argument-paths.ts";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { checkOutput } from "../../../src/core/catalog/validation.ts";
import {
  checker,
  DRAFT_04,
  DRAFT_07,
  inspect,
  listedToClients,
  nested,
  numbered,
  object,
  TEXT,
  toolOf,
} from "./tools.ts";

const ref = (name) => ({ $ref: `#/$defs/${name}` });
const listOf = (items) => ({ type: "array", items });
const filter = (self) => object({ field: TEXT, any: { anyOf: [listOf(self), { type: "null" }] } });
const PYDANTIC = object({ filter: ref("Filter") }, { $defs: { Filter: filter(ref("Filter")) } });
const tree = (depth, leaf) => nested(depth, (inner) => ({ any: [inner] }), leaf);
const inFilter = (value) => ({ filter: value });
const atRoot = (value) => value;

const FORMS = [
  ["pydantic's", PYDANTIC, inFilter],
  ["pydantic's root model", { ...ref("Filter"), $defs: PYDANTIC.$defs }, atRoot],
  ["zod 4's root", filter({ $ref: "#" }), atRoot],
  [
    "zod 4's definitions",
    object(
      { filter: { allOf: [{ $ref: "#/definitions/__schema0" }] } },
      { $schema: DRAFT_07, definitions: { __schema0: filter({ $ref: "#/definitions/__schema0" }) } },
    ),
    inFilter,
  ],
  ["zod 3's pointer", object({ filter: filter({ $ref: "#/properties/filter" }) }), inFilter],
  ["mutual", object({ filter: ref("A") }, { $defs: { A: filter(ref("B")), B: filter(ref("A")) } }), inFilter],
  [
    "OpenAPI's",
    object({ filter: { $ref: "#/components/F" } }, { components: { F: filter({ $ref: "#/components/F" }) } }),
    inFilter,
  ],
];
const NAMED_FORMS = [
  ["an anchor's", { ...filter({ $ref: "#node" }), $anchor: "node" }, atRoot],
  ["an $id's", { ...filter({ $ref: "Tree" }), $id: "Tree" }, atRoot],
  ["draft 4's", object({ filter: { ...filter({ $ref: "#f" }), id: "#f" } }, { $schema: DRAFT_04 }), inFilter],
];

test.each([...FORMS, ...NAMED_FORMS])(
  "%s recursion is checked as deep as the value goes",
  (_, schema, wrap) => {
    const check = checker(schema);
    const output = toolOf({ outputSchema: schema });

    expect(check(wrap(tree(14, { field: "a" })))).toBeUndefined();
    expect(check(wrap(tree(3, { field: 1 })))).toContain('any.0.any.0.any.0.field" must be a string');
    expect(check(wrap(tree(3, { feild: "a" })))).toContain(
      'any.0.feild" is not declared. Did you mean "field"?',
    );
    expect(["a", 1].map((field) => checkOutput(output, wrap(tree(40, { field }))))).toEqual([true, false]);
  },
);

test.each(FORMS)("%s recursion reaches both clients whole, as input and as output", async (_, schema) => {
  const definition = { inputSchema: schema, outputSchema: schema };
  const listed = { ...schema, type: "object" };
  const whole = [{ name: "tool", inputSchema: listed, outputSchema: listed }];

  expect(inspect(definition)).toEqual({ problems: [], warnings: [] });
  expect(await listedToClients([listedTool("tool", definition, [])])).toEqual([whole, whole]);
});

test.each([
  [{ $ref: "#" }],
  [{ allOf: [{ $ref: "#" }] }],
  [object({ a: ref("a") }, { $defs: { a: ref("b"), b: ref("a") } })],
  [object({ a: ref("a") }, { $defs: { a: { anyOf: [TEXT, ref("a")] } } })],
  [object({ a: ref("a") }, { $defs: { a: { not: ref("a") } } })],
  [object({ a: ref("a") }, { $defs: { a: { if: ref("a") } } })],
  [object({ a: ref("a") }, { $defs: { a: { else: ref("a") } } })],
  [object({}, { dependentSchemas: { a: { $ref: "#" } } })],
  [object({}, { $defs: { unused: ref("unused") } })],
])("the loop %j, which goes into no part of a value, is refused", (inputSchema) => {
  expect(inspect({ inputSchema }).problems).toEqual([
    expect.stringMatching(/leads back to itself without going into a property or an item: "#/),
  ]);
});

test("the limits apply to what one value is checked against", () => {
  const problems = (length, step) => {
    const $defs = numbered(length, (n) => (n === 0 ? listOf({ $ref: "#" }) : step(ref(`n${n - 1}`))));
    return inspect({ inputSchema: object({ a: ref(`n${length - 1}`) }, { $defs }) }).problems;
  };

  expect(problems(20, (next) => ({ anyOf: [next, next] }))).toEqual([
    expect.stringContaining("too many nodes"),
  ]);
  expect(problems(3_000, (next) => next)).toEqual([expect.stringContaining("64 levels")]);
});

test("an output schema whose cycle could overflow a client's stack is left out of listings", async () => {
  const cycle = (length) => {
    const $defs = numbered(length, (n) => object({ a: { anyOf: [ref(`n${(n + 1) % length}`)] } }));
    return listedTool(
      `cycle${length}`,
      { inputSchema: object({}), outputSchema: { ...ref("n0"), $defs } },
      [],
    );
  };
  const [listed] = await listedToClients([cycle(60), cycle(300)]);

  expect(listed.map((tool) => "outputSchema" in tool)).toEqual([true, false]);
});

test("thirty types that all refer to each other can be reviewed", () => {
  const $defs = numbered(30, () => object(numbered(30, (n) => ref(`n${n}`))));
  const check = checker({ ...ref("n0"), $defs });

  expect(check({ n3: { n29: { n0: {} } } })).toBeUndefined();
  expect(check({ n3: { n29: { other: {} } } })).toContain('"n3.n29.other" is not declared');
});

test.each(["anyOf", "oneOf"])("a deep and wide tree fits a tagged %s whose tag comes last", (keyword) => {
  const node = () => ({ [keyword]: Array.from({ length: 8 }, (_, n) => ref(`n${n}`)) });
  const $defs = numbered(8, (n) => object({ left: node(), right: node(), op: ref(`tag${n}`) }));
  for (let n = 0; n < 8; n++) $defs[`tag${n}`] = { const: n };
  const check = checker(object({ tree: node() }, { $defs }));
  const wide = nested(11, (inner) => ({ left: inner, right: inner, op: 7 }), { op: 7 });
  const deep = (leaf) => nested(30, (left) => ({ left, op: 7 }), leaf);

  expect([wide, deep({ op: 7 })].map((tree) => check({ tree }))).toEqual([undefined, undefined]);
  expect(check({ tree: deep({ op: 7, extra: 1 }) })).toContain("is not declared");
});

test.each([
  ["allOf", (tag) => ({ allOf: [ref("Base"), tag] })],
  ["a $ref beside its properties", (tag) => ({ ...ref("Base"), ...tag })],
])("a deep tree fits a tagged union whose types inherit their children by %s", (_, inherit) => {
  const node = () => ({ oneOf: Array.from({ length: 8 }, (_, n) => ref(`n${n}`)) });
  const $defs = numbered(8, (n) => inherit(object({ op: { const: n } })));
  const check = checker(object({ tree: node() }, { $defs: { ...$defs, Base: object({ left: node() }) } }));
  const deep = (leaf) => ({ tree: nested(30, (left) => ({ left, op: 7 }), leaf) });

  expect(check(deep({ op: 7 }))).toBeUndefined();
  expect(check(deep({ op: 8 }))).toMatch(/^The argument "tree\.left\.left[^"]*" must be 0,/);
});

test("alternatives that double at each level of the value run out of steps", () => {
  const branch = object({ a: ref("node") });
  const check = checker({ ...ref("node"), $defs: { node: { allOf: [branch, { ...branch }] } } });

  expect(check(nested(5, (a) => ({ a }), {}))).toBeUndefined();
  expect(check(nested(31, (a) => ({ a }), {}))).toContain("over the limit of 2,000,000 steps");
});

test("a result too deep for the stack is refused, and does not throw", () => {
  const tool = toolOf({ outputSchema: filter({ $ref: "#" }) });

  expect(checkOutput(tool, tree(100_000, {}))).toBe(false);
});

test("a pattern that is left to the server does not make a recursive schema stricter", () => {
  const $defs = { word: { pattern: "^(?=a)", items: ref("word") } };
  const inputSchema = object({ a: { not: ref("word") } }, { $defs });

  expect(checker(inputSchema)({ a: "b" })).toBeUndefined();
  expect(inspect({ inputSchema }).warnings).toEqual([expect.stringContaining("left to the upstream")]);
});

test.each([
  ["filter.any.*.any.*.field", { kind: "declared", types: ["string"] }],
  ["filter.any.*.feild", { kind: "undeclared", siblings: ["field", "any"] }],
  [`filter${".any.*".repeat(15)}.field`, { kind: "declared", types: ["string"] }],
  [`filter${".any.*".repeat(16)}.field`, { kind: "undeclared", siblings: [] }],
])("the rule path %s is %j", (path, expected) => {
  expect(schemaAt(PYDANTIC, path.split("."))).toEqual(expected);
});

test.each([...FORMS, ...NAMED_FORMS])(
  "a rule narrows only its own level of %s recursion",
  (_, inputSchema, wrap) => {
    const path = [...(wrap === inFilter ? ["filter"] : []), "any", "*", "field"];
    const check = checker(listedTool("tool", { inputSchema }, [{ path, values: ["a"] }]).inputSchema);
    const accepts = (depth, field) => check(wrap(tree(depth, { field }))) === undefined;

    expect([0, 1, 2, 3].map((depth) => accepts(depth, "b"))).toEqual([true, false, true, true]);
    expect([accepts(1, "a"), accepts(3, 1)]).toEqual([true, false]);
  },
);

test("a long rule path through a recursive union leaves the listing small", () => {
  const $defs = { node: { anyOf: [object({ a: ref("node"), b: TEXT }), object({ a: ref("node") })] } };
  const path = [...Array(30).fill("a"), "b"];
  const listed = listedTool("tool", { inputSchema: { ...ref("node"), $defs } }, [{ path, values: ["x"] }]);

  expect(JSON.stringify(listed).length).toBeLessThan(200_000);
});

test("a change in a recursive definition is described once", () => {
  const changed = structuredClone(PYDANTIC);
  changed.$defs.Filter.properties.not = ref("Filter");

  expect(compareTools({ inputSchema: PYDANTIC }, { inputSchema: changed })).toEqual({
    compatible: true,
    changes: ['adds the optional argument "<Filter>.not"'],
  });
});
