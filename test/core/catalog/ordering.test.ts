import { expect, test } from "vitest";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { discoveryDigest, isSameCatalog, isSameTool } from "../../../src/core/catalog/matching.ts";
import { nextObservation } from "../../../src/core/catalog/observation.ts";
import { withKeyOrderOf } from "../../../src/core/catalog/ordering.ts";
import { catalogOf, object, propertyOrder, TEXT, toolOf } from "./tools.ts";

const NUMBER = { type: "number" };
/** A schema is written as a function of `list`, which gives its arguments in one order or the other. */
const forward = (...members) => members;
const backward = (...members) => members.reverse();

function inBothOrders(field, schemaOf) {
  return [forward, backward].map((list) => toolOf({ [field]: object({ value: schemaOf(list) }) }));
}

test.each([
  ["required", (list) => ({ required: list("to", "from", "cc") })],
  ["enum", (list) => ({ enum: list("b", 1, "1", null, { a: [1, 2] }) })],
  ["type", (list) => ({ type: list("string", "null") })],
  ["dependentRequired", (list) => ({ dependentRequired: { a: list("b", "c") } })],
  ["dependencies", (list) => ({ dependencies: { a: list("b", "c"), d: { required: list("e", "f") } } })],
  ["anyOf", (list) => ({ anyOf: list(TEXT, { enum: list(1, 2) }, true) })],
  [
    "oneOf in allOf",
    (list) => ({ allOf: list({ oneOf: list(TEXT, NUMBER) }, { required: list("a", "b") }) }),
  ],
  ["a set in $defs and items", (list) => ({ $defs: { a: { items: [{ required: list("a", "b") }] } } })],
  ["a set of a property named default", (list) => object({ default: { enum: list("a", "b") } })],
  ["names, beside a $ref by index", (list) => ({ required: list("a", "b"), not: { $ref: "#/anyOf/0" } })],
  [
    "other sets, beside a $ref by index",
    (list) => ({ enum: list(true, false), oneOf: list(TEXT, NUMBER), not: { $ref: "#/anyOf/0" } }),
  ],
  [
    "alternatives that name a definition by a number",
    (list) => ({ anyOf: list({ $ref: "#/$defs/0" }, TEXT) }),
  ],
])("reordering %s is no change", (_, schemaOf) => {
  for (const field of ["inputSchema", "outputSchema"]) {
    const [one, other] = inBothOrders(field, schemaOf);

    expect(one.digest).not.toBe(other.digest);
    expect([isSameTool(one, other), isSameTool(other, one)]).toEqual([true, true]);
    expect(compareTools(one.definition, other.definition).changes).toEqual([]);
  }
});

test.each([
  ["a default", (list) => ({ default: list("a", "b") })],
  ["a set's lookalike in a default", (list) => ({ default: { required: list("a", "b") } })],
  ["a default whose items are unique", (list) => ({ uniqueItems: true, default: list("a", "b") })],
  ["a const", (list) => ({ const: { enum: list("a", "b") } })],
  ["examples", (list) => ({ examples: list("a", "b") })],
  ["a member of an enum", (list) => ({ enum: [list(1, 2), { required: list("a", "b") }] })],
  ["the default of a property named required", (list) => object({ required: { default: list("a", "b") } })],
  ["a tuple", (list) => ({ prefixItems: list(TEXT, NUMBER) })],
  ["an old tuple", (list) => ({ items: list(TEXT, NUMBER) })],
  [
    "alternatives that a $ref names by index",
    (list) => ({ anyOf: list(TEXT, NUMBER), items: { $ref: "#/properties/value/anyOf/0" } }),
  ],
  [
    "alternatives that a $ref names by an encoded index",
    (list) => ({ anyOf: list(TEXT, NUMBER), items: { $ref: "#/properties/value/%61nyOf/%30" } }),
  ],
])("reordering %s is a change", (_, schemaOf) => {
  const [one, other] = inBothOrders("inputSchema", schemaOf);

  expect(isSameTool(one, other)).toBe(false);
  expect(compareTools(one.definition, other.definition).compatible).toBe(false);
});

test("a change that comes with a reordering is described alone", () => {
  const [one, other] = inBothOrders("inputSchema", (list) => ({
    type: list("string", "number"),
    anyOf: list({ ...TEXT, description: list.name }, NUMBER),
  }));

  expect(isSameTool(one, other)).toBe(false);
  expect(compareTools(one.definition, other.definition)).toEqual({
    compatible: true,
    changes: ['rewords the argument "value"'],
  });
});

const catalogWith = (a, b) =>
  catalogOf(Object.entries({ a, b }).map(([name, required]) => ({ name, inputSchema: { required } })));

test("a Review's discovery is of every reordering of its catalog, and of no other", () => {
  const catalog = catalogWith(["y", "x"], ["y", "x"]);
  const reviewed = { a: catalog.tools[0] };
  const discovery = discoveryDigest(catalog, reviewed);

  expect(isSameCatalog(discovery, catalogWith(["x", "y"], ["x", "y"]), reviewed)).toBe(true);
  expect(isSameCatalog(discovery, catalog, reviewed)).toBe(true);
  expect(isSameCatalog(catalog.digest, catalogWith(["x", "y"], ["y", "x"]), reviewed)).toBe(true);
  expect(isSameCatalog(discovery, catalogWith(["y", "x"], ["x"]), reviewed)).toBe(false);
  expect(isSameCatalog(discovery, catalogWith(["x"], ["y", "x"]), reviewed)).toBe(false);
  expect(discoveryDigest(catalog, { ...reviewed, b: catalog.tools[1] })).toBe(catalog.digest);
});

test("a stored catalog follows changes, and not reorderings", () => {
  const first = nextObservation(undefined, catalogWith(["y", "x"], ["y", "x"]), undefined);
  const next = (a, b) => nextObservation(first, catalogWith(a, b), undefined).catalog;

  expect(next(["x", "y"], ["x", "y"])).toEqual(first.catalog);
  expect(next(["x", "y"], ["x"])).toEqual(catalogWith(["y", "x"], ["x"]));
});

test("a definition takes the order of keys from a discovery, and nothing else", () => {
  const reviewed = { inputSchema: { anyOf: [object({ a: TEXT, b: TEXT }), object({ c: TEXT, d: TEXT })] } };
  const discovered = {
    description: "Unreviewed words.",
    inputSchema: { anyOf: [object({ d: TEXT, c: TEXT }), object({ b: NUMBER, new: TEXT, a: TEXT })] },
  };
  const ordered = withKeyOrderOf(reviewed, discovered);

  expect(ordered).toEqual(reviewed);
  expect(Object.values(propertyOrder(ordered))).toEqual([
    ["b", "a"],
    ["d", "c"],
  ]);
});
