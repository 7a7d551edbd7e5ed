import { expect, test } from "vitest";
import { grant } from "../../support/manifests.ts";
import { connectorYaml, diagnosticWith, grantYaml, parse, parseInvalid, ruleYaml } from "./parsing.ts";

test("all errors are reported in one run, each once, with its line and column", () => {
  const text = [
    "apiVersion: toolgrant/v1",
    "kind: Grant",
    "metadata: { name: reads }",
    "spec:",
    "  reveiw: tracker",
    "  tools: [a, { nme: b }, [c], a]",
    "  to: { groups: payments }",
    "  expires: 2027-02-30",
  ].join("\n");
  expect(parse(text).diagnostics.map(({ line, column, message }) => `${line}:${column} ${message}`)).toEqual([
    '5:3 spec has no field "reveiw". Did you mean "review"?',
    '6:16 spec.tools[1] has no field "nme". Did you mean "name"?',
    "6:26 spec.tools[2] must be text or a map of fields.",
    "6:31 spec.tools[3] names a tool that is listed already. Keep one entry, with all its rules.",
    "7:17 spec.to.groups must be a list, written [a, b] or with a - before each item.",
    "8:12 spec.expires must be a date that exists, as 2027-03-31, or a time with its zone, as 2027-03-31T17:00:00Z.",
  ]);
  expect(parse(text)).toMatchObject({ objects: [], broken: ["Grant/reads"], incomplete: false });
});

test.each([
  [grantYaml().replace("Grant", "grant"), "unknown_kind", 'Did you mean "Grant"?'],
  [grantYaml().replace("/v1", "/v2"), "invalid_value", 'Did you mean "toolgrant/v1"?'],
  ["apiVersion: apps/v1\nkind: Deployment\nspec: { replicas: 1 }", "unknown_kind", ".toolgrantignore"],
  ["services: {}", "missing_field", ".toolgrantignore"],
  ["- a", "not_a_manifest", ".toolgrantignore"],
  [grantYaml().replace("  review: r\n", ""), "missing_field", "spec.review is missing"],
  [grantYaml("colour: red"), "unknown_field", "It takes review, reviewDigest, pins, tools"],
  [connectorYaml("auth: { type: berer }"), "invalid_value", 'Did you mean "bearer"?'],
  [connectorYaml("discovery: { maxAge: 300 }"), "invalid_value", "with a unit"],
  [connectorYaml("auth: { type: bearer, secret: hunter2 }"), "invalid_value", "never the secret itself"],
  [connectorYaml("auth: { type: bearer, secret: { file: ../key } }"), "invalid_value", "no folder"],
  [
    connectorYaml("auth: { type: bearer, secret: { file: a, env: A } }"),
    "conflict",
    "only one of file, env or vault",
  ],
  [connectorYaml("auth: { type: bearer, secert: { file: a } }"), "unknown_field", '"secret"?'],
  [ruleYaml("main"), "invalid_value", "{ equals: main }"],
  [ruleYaml("{ absent: false }"), "invalid_value", "can only be true"],
  [grant("a".repeat(64)), "invalid_value", "longer than 63"],
])("an invalid field has one error, which says what to do (%#)", (text, code, words) => {
  expect(parseInvalid(text)).toMatchObject(diagnosticWith(code, words));
});

test.each([grant("Payments"), { ...grant(), kind: "Grnt" }, { ...grant(), metadata: {} }])(
  "a document whose kind or name is invalid makes its file incomplete (%#)",
  (written) => {
    expect(parse(written)).toMatchObject({ broken: [], incomplete: true });
  },
);
