import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KIND_SCHEMAS } from "../../../src/core/manifest/schema.ts";

const PAGE = readFileSync(new URL("../../../docs/manifests.md", import.meta.url), "utf8");

test.each(Object.entries(KIND_SCHEMAS))("the manual names every field of a %s", (kind, schema) => {
  const section = PAGE.split("\n## ").find((text) => text.startsWith(kind));
  const fields = Object.entries(schema.properties.spec.properties).flatMap(([name, field]) => [
    name,
    ...Object.keys(field.properties ?? {}),
  ]);
  expect(fields.filter((name) => !new RegExp(`[\`.]${name}[\`.]`).test(section))).toEqual([]);
});
