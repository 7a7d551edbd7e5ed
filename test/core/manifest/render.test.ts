import fc from "fast-check";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { renderManifest, renderYaml } from "../../../src/core/manifest/render.ts";
import { invisibleCharacters } from "../../../src/core/text/escape.ts";
import { realCatalogs } from "../../support/catalogs.ts";
import { connector, grant, policyTest, review, reviewed } from "../../support/manifests.ts";
import { parseValid } from "./parsing.ts";

function expectRoundTrip(definitions) {
  const text = renderManifest(review("a", { tools: reviewed(definitions) }));
  const { tools } = parseValid(text).manifest.spec;
  expect(Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, tool.definition]))).toEqual(
    definitions,
  );
  expect(invisibleCharacters(text)).toEqual([]);
  expect(text).not.toMatch(/[ \t]$/m);
}

test("fields come in the order a person would write them, whatever order they had", () => {
  const tools = [{ arguments: { z: { max: 2, min: 1 }, 10: { equals: "no" } }, name: "b" }, "a"];
  const { manifest } = parseValid({
    spec: { to: { everyone: true }, tools, review: "r" },
    ...{ metadata: { name: "g" }, kind: "Grant", apiVersion: "toolgrant/v1" },
  });
  expect(renderManifest(manifest)).toBe(`apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: g
spec:
  review: r
  tools:
    - a
    - name: b
      arguments:
        "10":
          equals: "no"
        z:
          min: 1
          max: 2
  to:
    everyone: true
`);
});

test.each([
  connector("a", { auth: { type: "bearer", secret: { file: "007" } }, headers: { A: "null" } }),
  review("a", { tools: {} }),
  grant("a", {
    arguments: { a: { path: {} }, b: { oneOf: [1e-7, "1.10", -0.5, "x ".repeat(99)] } },
    expires: "2027-01-01",
  }),
  policyTest("a", { caller: {}, deny: [{ connector: "c", tool: "t", arguments: {} }] }),
])("a $kind parses back to its digest", (written) => {
  const { manifest, digest } = parseValid(written);
  expect(parseValid(renderManifest(manifest)).digest).toBe(digest);
});

test("hidden characters are escaped, and long text still has one line for each of its lines", () => {
  expect(renderYaml({ a: "safe\u200b\u{e0041}\n  next\u00a0", b: "one\ntwo" })).toBe(
    'a: "safe\\u200b\\U000e0041\\n\\\n  \\  next\\u00a0"\nb: |-\n  one\n  two\n',
  );
});

const unit = fc.constantFrom(
  ..."a1 \n\r\t\0#:-?'\"\\|>&*!%[{,~é\u0085\u00a0\u2028\ufeff\uffff\u{e0041}😀",
  "<<",
  "---",
  "...",
  "null",
  "no",
  "1e3",
  "__proto__",
);
const text = fc.string({ unit, maxLength: 6 });
const number = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => !Object.is(value, -0));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    text,
    number,
    fc.constantFrom(null, true),
    fc.array(tie("json"), { maxLength: 3 }),
    fc.dictionary(text, tie("json"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

test("any definition survives being written and read", () => {
  const property = fc.property(json, (value) => {
    expectRoundTrip({ t: { value } });
    expect(parseYaml(renderYaml(value))).toEqual(value);
  });
  fc.assert(property, {
    seed: 1,
    numRuns: 300,
    examples: [[{ ["\u200b".repeat(300)]: 1, ["k".repeat(2000)]: 2 }]],
  });
});

test.each(realCatalogs())("the real catalog $name survives being written and read", ({ tools }) => {
  expectRoundTrip(Object.fromEntries(tools.map(({ name, ...definition }) => [name, definition])));
});
