import { expect, test } from "vitest";
import { parseJson } from "../../../src/core/json-text.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review, reviewed } from "../../support/manifests.ts";
import { ask, outcome, tracker } from "./world.ts";

function freeForm(limits = {}) {
  const tools = reviewed({ get_issue: { inputSchema: { type: "object", additionalProperties: true } } });
  return assumedSnapshot(
    compiled(connector("tracker", { limits }), review("tracker", { tools }), grant()).policy,
  );
}

function nested(depth) {
  let value = {};
  for (let level = 1; level < depth; level++) value = { a: value };
  return value;
}

const withKeys = (length) => Object.fromEntries(Array.from({ length }, (_, index) => [`k${index}`, 0]));
const ofBytes = (bytes) => ({
  a: "x".repeat(65_536),
  b: "x".repeat(bytes - 65_536 - '{"a":"","b":""}'.length),
});

test.each([
  ["argumentBytes", ofBytes(131_072), ofBytes(131_073)],
  ["stringBytes", { a: "é".repeat(32_768) }, { a: `${"é".repeat(32_768)}x` }],
  ["stringBytes", { ["k".repeat(65_536)]: 0 }, { ["k".repeat(65_537)]: 0 }],
  ["32 levels", nested(32), nested(33)],
  ["10,000 items", { a: Array(10_000).fill(0) }, { a: Array(10_001).fill(0) }],
  ["1,000 keys", { a: withKeys(1000) }, { a: withKeys(1001) }],
  ["100 characters", parseJson(`{"a":${"9".repeat(100)}}`), parseJson(`{"a":${"9".repeat(101)}}`)],
  ["not finite", { a: 1e-300 }, parseJson('{"a":1e999}')],
  ["surrogate", { a: "😀" }, { a: "\ud83d" }],
  ["not a JSON object", {}, null],
])("arguments pass at the limit, and past it the refusal says %s", (named, within, past) => {
  const snapshot = freeForm();
  expect(outcome(snapshot, { arguments: within })).toBe("allowed");
  expect(ask(snapshot, { arguments: past }).refusal).toEqual({
    code: "invalid_arguments",
    message: expect.stringContaining(named),
  });
});

test("nesting far deeper than the stack is refused like any other", () => {
  expect(ask(freeForm(), { arguments: nested(200_000) }).refusal.message).toContain("32 levels");
});

test("a Connector's own limits apply", () => {
  expect(outcome(freeForm({ stringBytes: 100_000 }), { arguments: { a: "x".repeat(100_000) } })).toBe(
    "allowed",
  );
  expect(ask(freeForm({ argumentBytes: 8 }), { arguments: { a: "xx" } }).refusal.message).toContain(
    "8 bytes",
  );
});

test("arguments must fit the reviewed schema, and be declared in it", () => {
  const snapshot = tracker([grant()]);
  for (const args of [{}, { key: 5 }, { key: "PAY-1", admin: true }])
    expect(outcome(snapshot, { arguments: args })).toBe("invalid_arguments");
});
