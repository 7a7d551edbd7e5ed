import { expect, test } from "vitest";
import { checker, numbered, object, TEXT } from "./tools.ts";

const tagged = (kind, more) => object({ kind: { const: kind }, ...more }, { required: Object.keys(more) });
const NULL = { type: "null" };

test.each([
  [{ type: "integer" }, "1", 'The argument "v" must be an integer.'],
  [{ enum: ["open", 2] }, "shut", 'The argument "v" must be one of "open", 2.'],
  [{ maximum: 50 }, 51, 'The argument "v" must be at most 50.'],
  [{ minLength: 1 }, "", 'The argument "v" must have at least 1 character.'],
  [{ pattern: "^\\d+$" }, "a", 'The argument "v" must match the pattern "^\\d+$".'],
  [{ items: { required: ["a/b"] } }, [{}], 'The argument "v.0.a/b" is required.'],
  [{ dependentRequired: { a: ["b"] } }, { a: 1 }, 'The argument "v.b" is required with "a".'],
  [
    { propertyNames: { maxLength: 1 } },
    { ab: 1 },
    'The name of the argument "v.ab" must have at most 1 character.',
  ],
  [false, 1, 'The argument "v" must be left out.'],
  [{ anyOf: [TEXT, NULL] }, 1, 'The argument "v" must be a string or null.'],
  [{ anyOf: [object({ a: TEXT }), NULL] }, { a: 1 }, 'The argument "v.a" must be a string.'],
  [{ anyOf: [{ ...TEXT, enum: ["a"] }, NULL] }, "b", 'The argument "v" must be one of "a".'],
  [
    { oneOf: [TEXT, { minLength: 1 }] },
    "a",
    'The argument "v" must fit exactly one of the forms in the schema, not several.',
  ],
  [
    { oneOf: [tagged("a", {}), tagged("b", { id: TEXT })] },
    { kind: "b" },
    'The argument "v.id" is required, or the argument "v.kind" must be "a".',
  ],
])("%j refuses %j by saying what it expects", (schema, v, message) => {
  expect(checker(object({ v: schema }))({ v })).toBe(message);
});

test("a message repeats no value, and stays short and escaped whatever the schema and the names", () => {
  const long = "\u001b[31m".repeat(2_000);
  const values = Array.from({ length: 500 }, (_, index) => `value-${index}`);
  const check = checker(
    object({
      ...numbered(500, () => TEXT),
      listed: { enum: values },
      union: { anyOf: values.map((value) => ({ const: value })) },
      map: { additionalProperties: { const: long } },
    }),
  );
  const calls = [
    { listed: "secret" },
    { union: "secret" },
    { map: { [long]: "secret" } },
    { [long]: "secret" },
  ];

  for (const message of calls.map(check)) {
    expect(message.length).toBeLessThan(1_000);
    expect(message).not.toContain("secret");
    expect(message).not.toContain("\u001b");
  }
});
