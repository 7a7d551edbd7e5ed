// Arguments for a tool, made from its schema, with the values that forms tend to change.
import fc from "fast-check";
import { referenceTarget } from "../../src/core/catalog/schema/references.ts";
import { ExactNumber } from "../../src/core/exact-number.ts";

const text = fc.oneof(
  fc.constantFrom("", " ", "30", "true", "null", "[]", " padded ", "a -- b\nc\n", "a\r\nb", "\t", 'a "b" \\'),
  fc.constantFrom("👩\u200d💻", "می\u200cخواهم", "a\u202eb"),
  fc.string({ minLength: 1 }),
);
const exact = (...texts) => fc.constantFrom(...texts.map((digits) => new ExactNumber(digits)));
const integer = fc.oneof(fc.integer({ min: -2, max: 50 }), exact("1915883588174806058"));
const number = fc.oneof(integer, fc.constantFrom(0.1, 1e-7), exact("12345678901234567.89"));
const key = fc.constantFrom("a", "", "__proto__", "constructor", "toJSON", "a.b", "0", "syntax", "text");
const objectOf = (value) => fc.array(fc.tuple(key, value), { maxLength: 3 }).map(Object.fromEntries);

const { anything } = fc.letrec((tie) => ({
  anything: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, number, fc.constantFrom(null, true, false, [], {})),
    fc.array(tie("anything"), { maxLength: 3 }),
    objectOf(tie("anything")),
  ),
}));

function fitting(root, written, depth) {
  const schema = { ...referenceTarget(root, written), ...written };
  const { type, properties = {}, required = [], items = {}, anyOf = schema.oneOf } = schema;
  // One value in ten ignores its schema, as a person's may.
  const member = (one) =>
    depth > 5 ? anything : fc.oneof({ weight: 9, arbitrary: fitting(root, one, depth + 1) }, anything);
  if ("const" in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (Object.keys(properties).length > 0 || depth === 0) {
    const members = Object.entries(properties).map(([name, one]) => {
      const pair = fc.tuple(fc.constant(name), member(one));
      return required.includes(name) ? pair : fc.option(pair, { freq: 2 });
    });
    return fc.tuple(...members).map((pairs) => Object.fromEntries(pairs.filter(Boolean)));
  }
  if (anyOf) return fc.oneof(...anyOf.map(member));
  if (type === "array") return fc.array(member(items), { maxLength: 3 });
  return (
    { string: text, integer, number, boolean: fc.boolean(), object: objectOf(anything) }[type] ?? anything
  );
}

export const argumentsFor = (schema) => fitting(schema, schema, 0);
