// The tests run what the manual prints, so that the two cannot drift apart.
import { readFileSync } from "node:fs";
import { expect } from "vitest";

export const EXAMPLE_URL = "https://tools.acme.example/mcp";

export const readPage = (page) => readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");

/** The code blocks under a heading, with each key of `examples`, which must occur in them, replaced by its value. */
export function codeBlocks(page, heading, examples = {}) {
  let section = readPage(page)
    .split(/^## /m)
    .find((text) => text.startsWith(`${heading}\n`));
  expect(section, `the section "${heading}" of ${page}`).toBeDefined();
  for (const [example, actual] of Object.entries(examples)) {
    expect(section).toContain(example);
    section = section.replaceAll(example, () => actual);
  }
  return [...section.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code);
}
