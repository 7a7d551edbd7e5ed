import { expect } from "vitest";
import { parseManifestFile } from "../../../src/core/manifest/parse.ts";
import { toYaml } from "../../support/manifests.ts";

/** Parses bytes, YAML text or a manifest object as the file a.yaml. */
export function parse(input) {
  const isWritten = typeof input === "object" && !Buffer.isBuffer(input);
  return parseManifestFile("a.yaml", Buffer.from(isWritten ? toYaml(input) : input));
}

/** Asserts that the file has one object and no diagnostics, and returns that object. */
export function parseValid(input) {
  const { objects, diagnostics } = parse(input);
  expect(diagnostics).toEqual([]);
  expect(objects).toHaveLength(1);
  return objects[0];
}

/** Asserts that the file has one error and no objects, and returns that error. */
export function parseInvalid(input) {
  const { objects, diagnostics } = parse(input);
  expect(diagnostics).toMatchObject([{ severity: "error", file: "a.yaml" }]);
  expect(objects).toEqual([]);
  return diagnostics[0];
}

/** Matches a diagnostic with this code whose message contains these words. */
export function diagnosticWith(code, words) {
  return { code, message: expect.stringContaining(words) };
}

function yaml(kind, lines) {
  const spec = lines.map((line) => `  ${line}\n`).join("");
  return `apiVersion: toolgrant/v1\nkind: ${kind}\nmetadata: { name: a }\nspec:\n${spec}`;
}

/** Further lines of `spec` start at line 8. */
export const grantYaml = (...lines) =>
  yaml("Grant", ["review: r", "tools: [t]", "to: { groups: [g] }", ...lines]);

/** Further lines of `spec` start at line 6. */
export const connectorYaml = (...lines) => yaml("Connector", ["url: https://a.example/mcp", ...lines]);

export const ruleYaml = (rule) => grantYaml(`arguments: { key: ${rule} }`);

export const testCaseYaml = (args) =>
  yaml("Test", ["caller: { subject: ana }", `allow: [{ connector: c, tool: t, arguments: ${args} }]`]);
