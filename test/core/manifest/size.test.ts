import { expect, test } from "vitest";
import { FIXED_LIMITS } from "../../../src/core/manifest/limits.ts";
import { diagnosticWith, grantYaml, parse, parseInvalid, parseValid, testCaseYaml } from "./parsing.ts";

const nested = (depth, core = "1") => `${"[".repeat(depth)}${core}${"]".repeat(depth)}`;

test("a file may have 8 MiB and no more", () => {
  const full = `${grantYaml()}#`.padEnd(FIXED_LIMITS.manifestBytes, "x");
  expect(parseValid(full).manifest.kind).toBe("Grant");
  expect(parseInvalid(`${full}x`)).toMatchObject(diagnosticWith("file_too_large", "8 MiB"));
  expect(parse(`${full}x`).incomplete).toBe(true);
});

test("values may nest 128 deep and no more", () => {
  expect(parseValid(testCaseYaml(`{ a: ${nested(123)} }`)).manifest.kind).toBe("Test");
  expect(parseInvalid(testCaseYaml(`{ a: ${nested(124)} }`)).code).toBe("limit_exceeded");
});

test.each([
  ["brackets", "[".repeat(1_000_000)],
  ["dashes", "- ".repeat(500_000)],
  ["aliases", testCaseYaml(`{ a: &a ${nested(100)}, b: ${nested(100, "*a")} }`)],
])("very deep nesting of %s is refused", (_, text) => {
  expect(parseInvalid(text)).toMatchObject(diagnosticWith("limit_exceeded", "nested"));
  expect(parse(text).incomplete).toBe(true);
});

test.each([
  ["stray brackets", "]".repeat(1_000_000)],
  ["bad escapes", `a: "${"\\q".repeat(100_000)}"\n`],
  ["tags", `[${"!x a,".repeat(21_000)}]\n`],
])("a flood of %s stops parsing, and later documents are not read", (_, flood) => {
  for (const text of [flood, `${flood}---\n${grantYaml("expires: !x 2027-01-01")}`]) {
    expect(parseInvalid(text)).toMatchObject(diagnosticWith("limit_exceeded", "too many errors"));
  }
});

test("each of 10,000 errors in one map is reported on its line", () => {
  const rules = Array.from({ length: 10_000 }, (_, index) => `  k${index}: { min: 2, max: 1 }`);
  const { diagnostics } = parse(grantYaml("arguments:", ...rules));
  expect(diagnostics.map(({ line }) => line)).toEqual(rules.map((_, index) => index + 9));
});

test("a key has at most 1,024 characters, however it is written", () => {
  const text = grantYaml("arguments:", `  ? ${"k".repeat(1025)}`, "  : { max: 1 }");
  expect(parseInvalid(text)).toMatchObject(diagnosticWith("invalid_value", "over 1024"));
});
