import { expect } from "vitest";
import { parseManifestFile } from "../../../src/core/manifest/parse.ts";
import { toYaml } from "../../support/manifests.ts";

/** Takes bytes, YAML or a written manifest. */
export function parse(input) {
  const isWritten = typeof input === "object" && !Buffer.isBuffer(input);
  return parseManifestFile("a.yaml", Buffer.from(isWritten ? toYaml(input) : input));
}

/** The one object of a file that has no diagnostics. */
export function only(input) {
  const { objects, diagnostics } = parse(input);
  expect(diagnostics).toEqual([]);
  expect(objects).toHaveLength(1);
  return objects[0];
}

/** The one diagnostic of a file that yields no object. */
export function mistake(input) {
  const { objects, diagnostics } = parse(input);
  expect(diagnostics).toMatchObject([{ severity: "error", file: "a.yaml" }]);
  expect(objects).toEqual([]);
  return diagnostics[0];
}

export function said(code, words) {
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

export const caseYaml = (args) =>
  yaml("Test", ["caller: { subject: ana }", `allow: [{ connector: c, tool: t, arguments: ${args} }]`]);
