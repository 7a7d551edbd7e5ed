import { expect, test } from "vitest";
import { diagnosticWith, grantYaml, parse, parseInvalid, parseValid } from "./parsing.ts";

const CLEAN = grantYaml("expires: 2027-03-31").replace(
  "{ name: a }",
  "\n  name: a\n  description: |\n    One.\n\n    Two.\n  labels:\n    note: >-\n      folded\n      text",
);

test.each([
  ["a byte-order mark", `\ufeff${CLEAN}`],
  ["a byte-order mark left by joining files", `# first\n\ufeff---\n${CLEAN}`],
  ["CRLF, also inside block scalars", CLEAN.replaceAll("\n", "\r\n")],
  ["bare carriage returns", `# note\r${CLEAN.replaceAll("\n", "\r")}`],
  ["no final newline", CLEAN.trimEnd()],
  ["empty and comment-only documents", `---\n---\n# nothing\n---\n${CLEAN}---\n# nor here\n`],
  ["a trailing ---", `${CLEAN}---`],
  ["an end marker", `${CLEAN}...\n`],
  ["a %YAML 1.1 header", `%YAML 1.1\n---\n${CLEAN}`],
  ["a quoted date", CLEAN.replace("2027-03-31", "'2027-03-31'")],
])("a file with %s has the clean file's digest", (_, text) => {
  expect(parseValid(text).digest).toBe(parseValid(CLEAN).digest);
  expect(parseValid(text).manifest.metadata.description).toBe("One.\n\nTwo.\n");
});

test.each(["", "\n", "# only a comment", "---\n", "\ufeff"])("%j has no objects and no errors", (text) => {
  expect(parse(text)).toEqual({
    file: "a.yaml",
    objects: [],
    broken: [],
    incomplete: false,
    diagnostics: [],
  });
});

test.each([
  ["with a mark", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["without a mark", Buffer.from(CLEAN, "utf16le")],
  ["big-endian", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
])("UTF-16 %s is named as the cause", (_, bytes) => {
  expect(parseInvalid(bytes)).toMatchObject(diagnosticWith("encoding", "UTF-16"));
  expect(parse(bytes).incomplete).toBe(true);
});

test("a byte that is not UTF-8 is found", () => {
  const bytes = Buffer.from(grantYaml("# café"), "latin1");
  expect(parseInvalid(bytes)).toMatchObject({
    line: 8,
    column: 8,
    ...diagnosticWith("encoding", "not UTF-8"),
  });
});

test("a raw control character, which could hide text in a terminal, is refused", () => {
  expect(parseInvalid(grantYaml("# \u001b[2K"))).toMatchObject({
    line: 8,
    ...diagnosticWith("encoding", "control"),
  });
});

test.each([
  grantYaml("expires:\u00a02027-03-31"),
  grantYaml("expires: \u00a02027-03-31"),
  grantYaml("\u00a0expires: 2027-03-31"),
  grantYaml().replace("[g]", "[g,\u00a0h]"),
])("a no-break space pasted from a page is named as the cause (%#)", (text) => {
  expect(parseInvalid(text).message).toContain("no-break");
});

test("a Markdown fence pasted with a manifest is named as the cause", () => {
  const { objects, diagnostics } = parse(["```yaml", grantYaml(), "```"].join("\n"));
  expect(objects).toEqual([]);
  expect(diagnostics[0]).toMatchObject({ line: 1, ...diagnosticWith("syntax", "Markdown") });
});
