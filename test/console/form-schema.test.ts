import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { formSchema } from "../../src/console/pages/playground/form-schema.ts";
import { SchemaForm } from "../../src/console/pages/playground/schema-form.tsx";
import { object, TEXT } from "../core/catalog/tools.ts";

const FILTER = { allOf: [{ $ref: "#/$defs/Filter" }] };
const $defs = { Filter: object({ query: TEXT, not: FILTER }) };

test.each([
  ["in an argument", object({ query: TEXT, filter: FILTER }, { $defs })],
  ["at the root", { type: "object", $ref: "#/$defs/Filter", $defs }],
])("a schema with recursion %s has a form that ends", (_, schema) => {
  // Checked first, because rendering a form that does not end takes all the memory there is.
  expect(JSON.stringify(formSchema(schema))).not.toContain("$ref");
  expect(renderToString(createElement(SchemaForm, { schema, value: {} }))).toContain('id="root_query"');
});

test("the user can add keys to a nested object that names no properties", () => {
  const { properties } = formSchema(object({ inputs: object({}), closed: object({ a: TEXT }) }));

  expect([properties.inputs.additionalProperties, properties.closed.additionalProperties]).toEqual([
    true,
    undefined,
  ]);
});

test("a recursive model is a field for an object, not for text", () => {
  const filter = { $ref: "#/$defs/Filter" };
  const $defs = { Filter: object({ any: { type: "array", items: filter } }) };

  expect(formSchema(object({ filter }, { $defs })).properties.filter).toEqual({
    title: "filter",
    type: "object",
    additionalProperties: true,
  });
});
