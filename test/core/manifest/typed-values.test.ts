import { expect, test } from "vitest";
import {
  connectorYaml,
  diagnosticWith,
  grantYaml,
  parseInvalid,
  parseValid,
  ruleYaml,
  testCaseYaml,
} from "./parsing.ts";

const SPELLINGS = [
  "no",
  "on",
  "true",
  "007",
  "1e3",
  "0x1f",
  "2",
  "1.10",
  "2027-03-31",
  "12345678901234567890",
];

test.each(SPELLINGS)("%s is read as typed wherever the field is text", (typed) => {
  const connector = connectorYaml(
    `auth: { type: bearer, secret: { file: ${typed} }, revision: ${typed} }`,
    `headers: { ${typed}: ${typed} }`,
  ).replace("name: a", `name: a, labels: { ${typed}: ${typed} }`);
  expect(parseValid(connector).manifest).toMatchObject({
    metadata: { labels: { [typed]: typed } },
    spec: { auth: { secret: { file: typed }, revision: typed }, headers: { [typed]: typed } },
  });
  const grant = ruleYaml(`{ glob: [${typed}] }`).replace("[g]", `[${typed}]`).replace("[t]", `[${typed}]`);
  expect(parseValid(grant).manifest.spec).toMatchObject({
    tools: [{ name: typed }],
    arguments: { key: { glob: [typed] } },
    to: { groups: [typed] },
  });
});

test.each(["no", "on", "007", "1e3"])("%s is a name", (name) => {
  expect(parseValid(grantYaml().replace("name: a", `name: ${name}`)).manifest.metadata.name).toBe(name);
});

test.each(["yes", "on", "1", '"true"'])(
  "enabled: %s asks for true or false, even under YAML 1.1",
  (typed) => {
    for (const header of ["", "%YAML 1.1\n---\n"]) {
      const found = parseInvalid(header + connectorYaml(`enabled: ${typed}`));
      expect(found).toMatchObject(diagnosticWith("invalid_value", "write true or false"));
    }
  },
);

test("an argument's value keeps the type that it was written with", () => {
  const text = ruleYaml('{ oneOf: [7, "7", "007", yes, true, 1.5, 0.0000001, 2027-03-31, !!str 8] }');
  const { oneOf } = parseValid(`%YAML 1.1\n---\n${text}`).manifest.spec.arguments.key;
  expect(oneOf).toEqual([true, 1e-7, 1.5, 7, "007", "2027-03-31", "7", "8", "yes"]);
});

test.each(["007", "1.10", "1e3", "0x10", "+1", "1.", "0.12345678901234567890"])(
  "the argument value %s is ambiguous",
  (typed) => {
    for (const text of [
      ruleYaml(`{ equals: ${typed} }`),
      ruleYaml(`{ oneOf: [a, ${typed}] }`),
      testCaseYaml(`{ a: [${typed}] }`),
    ]) {
      expect(parseInvalid(text)).toMatchObject(diagnosticWith("ambiguous_value", "Put text in quotes"));
    }
  },
);

test("a numeric field takes any plain spelling but a leading zero", () => {
  expect(parseValid(ruleYaml("{ min: 1.10, max: 1e3 }")).manifest.spec.arguments.key).toEqual({
    min: 1.1,
    max: 1000,
  });
  expect(parseInvalid(ruleYaml("{ max: 010 }"))).toMatchObject(diagnosticWith("ambiguous_value", "octal"));
  expect(parseInvalid(ruleYaml('{ max: "10" }'))).toMatchObject(
    diagnosticWith("invalid_value", "without quotes"),
  );
});

test.each([
  [".inf", "finite"],
  ["-.inf", "finite"],
  [".nan", "finite"],
  ["1e999", "finite"],
  ["9007199254740993.0", "lose precision"],
])("the number %s is refused", (typed, words) => {
  for (const text of [
    ruleYaml(`{ max: ${typed} }`),
    ruleYaml(`{ equals: ${typed} }`),
    testCaseYaml(`{ a: ${typed} }`),
  ]) {
    expect(parseInvalid(text)).toMatchObject(diagnosticWith("invalid_value", words));
  }
});

test.each([
  grantYaml("arguments:"),
  grantYaml("arguments: ~"),
  grantYaml("expires:"),
  grantYaml("reviewDigest: null"),
  grantYaml("arguments:", "  channel:", "    equals: #general"),
  ruleYaml("{}"),
  ruleYaml("{ oneOf: [] }"),
  ruleYaml("{ path: { except: } }"),
  grantYaml().replace("[t]", "[{ name: t, arguments: }]"),
  grantYaml().replace("[g]", "[g], subjects: "),
  grantYaml().replace("{ groups: [g] }", "{}"),
  testCaseYaml("{ a: }"),
])("an empty value never drops a restriction (%#)", (text) => {
  expect(parseInvalid(text).code).toBe("empty_value");
});

test("a list item that is indented too far is not swallowed by the one above", () => {
  const text = grantYaml(
    "arguments:",
    "  file:",
    "    path:",
    "      except:",
    "      - secrets",
    "        - keys",
  );
  expect(parseInvalid(text)).toMatchObject({ line: 12, ...diagnosticWith("ambiguous_value", "runs on") });
  const described = grantYaml().replace("{ name: a }", "\n  name: a\n  description: one\n    two");
  expect(parseValid(described).manifest.metadata.description).toBe("one two");
});

test("text that cannot be stored or digested is refused", () => {
  expect(parseInvalid(ruleYaml('{ equals: "\\ud800" }')).code).toBe("encoding");
  expect(parseInvalid(grantYaml().replace("[g]", '["a\\0"]'))).toMatchObject(
    diagnosticWith("invalid_value", "NUL"),
  );
  expect(parseInvalid(testCaseYaml('{ "a\\0": 1 }'))).toMatchObject(diagnosticWith("invalid_value", "NUL"));
});

test("__proto__ and constructor are ordinary keys", () => {
  const { spec } = parseValid(
    grantYaml("arguments: { __proto__: { max: 1 }, constructor: { max: 2 } }"),
  ).manifest;
  expect(JSON.stringify(spec.arguments)).toBe('{"__proto__":{"max":1},"constructor":{"max":2}}');
  expect(parseInvalid(grantYaml("constructor: x")).code).toBe("unknown_field");
  expect(parseInvalid(grantYaml().replace("Grant", "constructor")).code).toBe("unknown_kind");
});
