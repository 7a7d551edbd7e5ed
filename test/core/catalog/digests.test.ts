import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { buildCatalog } from "../../../src/core/catalog/build.ts";
import { reviewDigest, toolDigest } from "../../../src/core/catalog/digests.ts";
import { inspectTool } from "../../../src/core/catalog/inspect.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { review } from "../../support/manifests.ts";
import { catalogOf, nested, object, TEXT, toolOf } from "./tools.ts";

test("a tool digest is the SHA-256 of the RFC 8785 form of its name and definition", () => {
  const canonical = '{"description":"é","inputSchema":{"maximum":1e+21,"type":"object"},"name":"get"}';
  const definition = { inputSchema: { type: "object", maximum: 1e21 }, description: "é" };

  expect(toolDigest("get", definition)).toBe(
    `sha256:${createHash("sha256").update(canonical).digest("hex")}`,
  );
});

test("icons, execution and _meta are no part of a definition, and unknown keys are", () => {
  const dressed = toolOf({ icons: [{ src: "a" }], execution: { taskSupport: "optional" }, _meta: { a: 1 } });
  const extended = toolOf(JSON.parse('{ "vendor": 1, "__proto__": 2 }'));

  expect(dressed).toEqual(toolOf({}));
  expect(Object.keys(extended.definition)).toEqual(["inputSchema", "vendor", "__proto__"]);
  expect(extended.digest).not.toBe(dressed.digest);
});

test("the catalog digest changes with any tool", () => {
  const digests = [
    [{ name: "a" }],
    [{ name: "b" }],
    [{ name: "a", title: "A" }],
    [{ name: "a" }, { name: "b" }],
    [],
  ];

  expect(new Set(digests.map((tools) => catalogOf(tools).digest)).size).toBe(5);
});

test("a review digest covers all of the spec but the discovery", () => {
  const digest = reviewDigest(review());

  expect(reviewDigest(review("tracker", { discovery: "sha256:other" }))).toBe(digest);
  expect(reviewDigest(review("tracker", { onChange: "allow-compatible" }))).not.toBe(digest);
});

test.each([
  [[{ name: "a" }, { name: "a" }], 'The server lists the tool "a" twice.'],
  [[{ name: "a" }, { name: 1 }], "Entry 2 of the server's tool list has no name."],
  [[null], "Entry 1 of the server's tool list has no name."],
  [[{ name: "a" }, { name: "b" }, { name: "c" }], 'The server lists 3 tools; the limit "tools" is 2.'],
])("the listing %j makes no catalog", (tools, message) => {
  expect(buildCatalog(tools, { ...DEFAULT_LIMITS, tools: 2 })).toEqual({ kind: "invalid", message });
});

test.each([
  ["absurd depth", { inputSchema: nested(200_000, (not) => ({ not }), {}) }, "limit of 64 levels"],
  ["a lone surrogate in a text", { description: "a\ud800" }, "not valid Unicode"],
  ["a lone surrogate in a key", { inputSchema: object({ "\udc00": TEXT }) }, "not valid Unicode"],
  ["a lone surrogate in its name", { name: "odd\ud800" }, "not valid Unicode"],
  ["an infinite number", JSON.parse('{ "inputSchema": { "maximum": 1e999 } }'), "too large"],
  ["a long name", { name: "o".repeat(129) }, "129 characters; the limit is 128"],
  ["a NUL in its name", { name: "odd\0" }, "control character"],
  ["a schema that is a list", { inputSchema: [] }, "not a JSON object"],
])("a tool with %s has a problem, and its catalog can still be stored and reviewed", (_, fields, problem) => {
  const listed = [
    { name: "odd", inputSchema: object({}), ...fields },
    { name: "fine", inputSchema: object({}) },
  ];
  const catalog = catalogOf(listed);
  const stored = JSON.parse(Buffer.from(JSON.stringify(catalog)).toString());
  const [fine, odd] = stored.tools.map((tool) => inspectTool(tool, DEFAULT_LIMITS).problems);

  expect(stored).toEqual(catalog);
  expect(fine).toEqual([]);
  expect(odd).toEqual([expect.stringContaining(problem)]);
});

test("a 64-bit bound and a negative zero keep their digest through storage", () => {
  const tool = toolOf(JSON.parse('{ "inputSchema": { "maximum": 9223372036854775807, "minimum": -0 } }'));

  expect(inspectTool(tool, DEFAULT_LIMITS).problems).toEqual([]);
  expect(toolDigest(tool.name, JSON.parse(JSON.stringify(tool.definition)))).toBe(tool.digest);
});
