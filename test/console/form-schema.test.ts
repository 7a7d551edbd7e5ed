import fc from "fast-check";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { indentJson } from "../../src/console/data/json-tokens.ts";
import {
  entryText,
  readArguments,
  TypedText,
  withMember,
} from "../../src/console/pages/playground/arguments.ts";
import { canShow, formSpec, optionIndex } from "../../src/console/pages/playground/form-schema.ts";
import { Members } from "../../src/console/pages/playground/schema-form.tsx";
import { stringifyJson } from "../../src/core/json-text.ts";
import { object, TEXT } from "../core/catalog/tools.ts";
import { realCatalogs } from "../support/catalogs.ts";
import { argumentsFor } from "./argument-samples.ts";

const FILTER = { allOf: [{ $ref: "#/$defs/Filter" }] };
const $defs = { Filter: object({ query: TEXT, not: FILTER }) };

test.each([
  ["in an argument", object({ query: TEXT, filter: FILTER }, { $defs })],
  ["at the root", { type: "object", $ref: "#/$defs/Filter", $defs }],
])("a schema with recursion %s has a form that ends", (_, schema) => {
  const spec = formSpec(schema);

  expect(spec.members.map((member) => member.spec.kind)).toEqual(["text", "json"]);
  expect(renderToString(createElement(Members, { spec }))).toContain(">query</label>");
});

test.each([
  ["number", { anyOf: [{ type: "integer" }, { type: "null" }] }],
  ["text", { type: ["string", "null"] }],
  ["choice", { oneOf: [{ const: 1 }, { const: "1" }] }],
  ["list", { type: "array", items: TEXT }],
  ["group", { allOf: [object({ a: TEXT }), object({ b: TEXT })] }],
  ["json", {}],
  ["json", object({})],
  ["json", { type: ["string", "number"] }],
  ["json", { anyOf: [TEXT, {}] }],
  ["json", { anyOf: [object({ a: TEXT }), object({ b: TEXT })] }],
  ["json", { type: "array" }],
  ["json", { type: "array", items: [TEXT, { type: "number" }] }],
])("the control is %s for %j", (kind, schema) => {
  expect(formSpec(object({ value: schema })).members[0].spec.kind).toBe(kind);
});

test("a tool that names no arguments has an empty form, unless it may take some", () => {
  const schemas = [object({}), { type: "object" }, object({}, { additionalProperties: true })];

  expect(schemas.map((schema) => formSpec(schema).kind)).toEqual(["group", "json", "json"]);
});

test.each(["1-0", "1,000", "0x10", "007", "1e", "NaN", "Infinity", " ", "۳۰", '"30"', "true"])(
  "%j is not a number, and blocks the call",
  (text) => {
    expect(readArguments({ page: { size: new TypedText("number", text) } })).toEqual({
      problem: "page.size is not a number. Write it like 30, -2 or 0.5.",
    });
  },
);

test.each([
  ['{"filter": {"a": 1}, "x": {"filter": 1}, "\\u0066ilter": {}}', 'has the key "filter" twice'],
  ["", "is not valid JSON"],
  ["null", "must be a JSON object"],
  ["[]", "must be a JSON object"],
  [`{"a": ${"[".repeat(300)}${"]".repeat(300)}}`, "nested too deeply"],
])("JSON that cannot be sent as it is blocks the call (%#)", (text, problem) => {
  expect(readArguments(new TypedText("json", text)).problem).toContain(problem);
});

test("laying out a result keeps its repeated keys, their order, and its numbers", () => {
  const json = '{"b":[ ],"2":1.50,"b":{"id":1915883588174806058,"s":"\\u0633 {a},\\":"}}';

  expect(indentJson(json)).toBe(
    '{\n  "b": [],\n  "2": 1.50,\n  "b": {\n    "id": 1915883588174806058,\n    "s": "س {a},\\":"\n  }\n}',
  );
});

/** What comes of typing into an empty form whatever the form shows of this value. */
function retyped(spec, value) {
  if (!canShow(spec, value)) return new TypedText("json", entryText(value));
  if (spec.kind === "text") return value.replace(/\r\n?/g, "\n") || undefined;
  if (spec.kind === "number") return new TypedText("number", entryText(value));
  if (spec.kind === "choice") return spec.options[optionIndex(spec.options, value)];
  if (spec.kind === "list")
    return value.length > 0 ? value.map((item) => retyped(spec.item, item)) : undefined;
  return Object.entries(value).reduce((group, [key, member]) => {
    const field = spec.members.find(({ name }) => name === key);
    return field ? withMember(group ?? {}, key, retyped(field.spec, member)) : group;
  }, undefined);
}

test.for(realCatalogs())(
  "arguments for each tool of $name come back from the form unchanged",
  ({ tools }) => {
    for (const { name, inputSchema } of tools) {
      const spec = formSpec(inputSchema);
      const property = fc.property(argumentsFor(inputSchema), (args) => {
        const entry = retyped(spec, args);
        const asJson = new TypedText("json", entryText(entry));
        for (const entered of [entry, asJson])
          expect(stringifyJson(readArguments(entered).value), name).toBe(stringifyJson(args));
      });
      fc.assert(property, { seed: 15, numRuns: 25 });
    }
  },
);
