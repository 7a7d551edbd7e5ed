import fc from "fast-check";
import { expect, test } from "vitest";
import { connectorYaml, diagnosticWith, grantYaml, parse, parseInvalid, ruleYaml } from "./parsing.ts";

test.each([
  ["a duplicate key", grantYaml("review: s"), "duplicate_key", '"review" is in this map twice'],
  [
    "a key that is quoted once",
    grantYaml("arguments: { 1: { max: 1 }, '1': { max: 2 } }"),
    "duplicate_key",
    "twice",
  ],
  ["a tab", `${grantYaml()}\texpires: 2027-01-01\n`, "syntax", "tab"],
  ["an unknown tag", grantYaml("expires: !env WHEN"), "syntax", "tag"],
  ["an unknown tag on a map", grantYaml("arguments: !include {}"), "syntax", "tag"],
  ["a YAML 1.1 tag", grantYaml("expires: !!binary aGk="), "syntax", "tag"],
  ["a stray line", `${grantYaml()}remember the milk\n`, "syntax", "Remove it"],
  ["an open quote", grantYaml('expires: "2027', "arguments: {}", "reviewDigest: x"), "syntax", "not closed"],
  ["an open bracket", grantYaml("arguments: { a: { max: 1 }", "expires: 2027-01-01"), "syntax", "not closed"],
  ["a template placeholder", grantYaml("expires: {{ when }}"), "syntax", "placeholder"],
  ["an unquoted variable in brackets", ruleYaml("{ oneOf: [${subject}] }"), "syntax", "quote"],
])("%s is one error on its line, and makes the file incomplete", (_, text, code, words) => {
  expect(parseInvalid(text)).toMatchObject({ line: 8, ...diagnosticWith(code, words) });
  expect(parse(text)).toMatchObject({ incomplete: true, broken: ["Grant/a"] });
});

test("a stray line is an error wherever it lands", () => {
  const lines = grantYaml("arguments:", "  key:", "    glob:", "      - a", "expires: 2027-01-01").split(
    "\n",
  );
  for (const index of lines.keys()) {
    for (const indent of [0, 2, 4, 6, 8, 10, 12]) {
      const { objects, broken, incomplete } = parse(
        lines.toSpliced(index, 0, `${" ".repeat(indent)}oops`).join("\n"),
      );
      expect(objects).toEqual([]);
      expect(incomplete || broken.includes("Grant/a")).toBe(true);
    }
  }
});

test("the error for two manifests with no --- between them suggests it", () => {
  expect(parse(grantYaml() + connectorYaml()).diagnostics[0]).toMatchObject(
    diagnosticWith("duplicate_key", "---"),
  );
});

test("a broken document leaves its neighbours readable", () => {
  const { objects, diagnostics } = parse(`${grantYaml("oops")}---\n${connectorYaml()}`);
  expect(diagnostics).toMatchObject([{ line: 8 }]);
  expect(objects).toMatchObject([{ line: 10, manifest: { kind: "Connector" } }]);
});

test("no message repeats a token, wherever it is pasted", () => {
  const token = "ghp_4Zq8Lm2Xv7Rt9Kd3";
  const text = connectorYaml(
    "enabled: true",
    "auth:",
    "  type: bearer",
    "  secret: { env: A }",
    "headers: { A: b }",
  );
  const forms = ["", ": x", " !", " *", " |", ' "\\', "\n%", "\n]", " {", "@"].flatMap((mark) => [
    mark + token,
    token + mark,
  ]);
  const messages = new Set();
  for (const form of forms) {
    for (const { index, 0: word } of text.matchAll(/[\w.]+/g)) {
      const pasted = text.slice(0, index) + form + text.slice(index + word.length);
      for (const { message } of parse(pasted).diagnostics) messages.add(message);
    }
  }
  expect(messages.size).toBeGreaterThan(20);
  expect([...messages].filter((message) => /4Zq8/i.test(message))).toEqual([]);
});

test("a mangled file never throws, and never loses its object without an error", () => {
  const text = grantYaml(
    "arguments:",
    "  a: &r { oneOf: [x, 'y', 1] }",
    "  b: { <<: *r }",
    "expires: |-",
    "  2027-01-01",
  );
  const piece = fc.constantFrom(..."\n\t :-?,[]{}&*!|>'\"%@\\0~", "\n---\n", "\n...\n", "");
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(6), piece), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, (list) => {
    const mangled = list.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text);
    const { objects, diagnostics, broken, incomplete } = parse(mangled);
    expect(objects.length + diagnostics.length).toBeGreaterThan(0);
    expect(incomplete || broken.length > 0).toBe(diagnostics.length > 0);
    for (const object of objects) expect(object.locate([]).line).toBe(object.line);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});
