import fc from "fast-check";
import { expect, test } from "vitest";
import { linearPattern } from "../../../src/core/catalog/schema/patterns.ts";
import { acceptor, object, TEXT } from "./tools.ts";

const LOOKAHEAD = { pattern: "^(?=a)" };

test("a pattern that backtracking would never finish is decided", () => {
  expect(["a".repeat(60_000), `${"a".repeat(60_000)}!`].map(acceptor({ pattern: "^(a+)+$" }))).toEqual([
    true,
    false,
  ]);
});

test("each pattern of a schema is its own, and is not anchored", () => {
  const accepts = acceptor(object({ a: { pattern: "a" }, b: { pattern: "b" } }));

  expect(
    [
      { a: "xax", b: "xbx" },
      { a: "a", b: "a" },
    ].map(accepts),
  ).toEqual([true, false]);
});

test("a pattern that RE2 runs matches what it matches in JavaScript", () => {
  const atoms = String.raw`a . \s \S \w \d \b \. \/ [^\s] [\s\S] [^\S\n] [a.] [^] [] [\b] [[a] \u00a0 \u{1F600} 😀 \p{L} \cJ (?<n>a|\s) ^ $`;
  const piece = fc.tuple(
    fc.constantFrom(...atoms.split(" ")),
    fc.constantFrom("", "", "*", "+?", "{2}", "{0,2}"),
  );
  const pattern = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.flat().join(""));
  const text = fc.string({
    unit: fc.constantFrom(..."aé1./[ \n\r\v\b\u00a0\u2028\u200b\ufeff😀"),
    maxLength: 4,
  });
  let compared = 0;
  const agrees = (source, texts) => {
    const isValid = !/(?:\^|\$|\\b)[*+{]|<n>.*<n>/.test(source);
    if (!isValid) return;
    compared += 1;
    for (const one of texts) expect(linearPattern(source).test(one)).toBe(new RegExp(source, "u").test(one));
  };

  fc.assert(fc.property(pattern, fc.array(text, { minLength: 20 }), agrees), { seed: 1, numRuns: 400 });
  expect(compared).toBeGreaterThan(200);
});

test.each([
  "(?=a)",
  "(?<!a)b",
  "(a)\\1",
  "(?<n>a)\\k<n>",
  "a\\Z",
  "\\ud83d\\ude00",
  "(",
  "a{2000}",
  "(abcdefgh){1000}",
])("%s is left to the upstream", (pattern) => {
  expect(linearPattern(pattern)).toBeUndefined();
});

test.each([
  ["on its own", LOOKAHEAD, "a"],
  ["under not", { not: LOOKAHEAD }, "b"],
  ["under two nots", { not: { not: LOOKAHEAD } }, "a"],
  ["in one branch of a oneOf", { oneOf: [LOOKAHEAD, { const: "b" }] }, "b"],
  ["in an if", { if: LOOKAHEAD, else: true, ...JSON.parse('{ "then": false }') }, "b"],
  ["under maxContains", { contains: LOOKAHEAD, maxContains: 1 }, ["a", "b"]],
  ["in propertyNames", { propertyNames: LOOKAHEAD }, { a: 1 }],
  [
    "as a key that matches",
    { patternProperties: { "^(?=a)": TEXT }, additionalProperties: false },
    { a: "a" },
  ],
  ["as a key that does not match", { patternProperties: { "^(?=a)": TEXT } }, { b: 1 }],
  [
    "beside unevaluatedProperties",
    { allOf: [{ patternProperties: { "^(?=a)": TEXT } }], unevaluatedProperties: false },
    { a: "a" },
  ],
])("a pattern that cannot be run refuses no valid value %s", (_, schema, valid) => {
  expect(acceptor(schema)(valid)).toBe(true);
});

test("the keywords around such a pattern still hold", () => {
  const accepts = acceptor({ oneOf: [{ ...TEXT, ...LOOKAHEAD, maxLength: 1 }, { type: "null" }] });

  expect(["b", "bb", 1].map(accepts)).toEqual([true, false, false]);
});
