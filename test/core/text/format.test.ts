import { expect, test } from "vitest";
import { alignColumns, formatCount } from "../../../src/core/text/format.ts";

test("a count agrees with its noun and groups its digits", () => {
  expect([0, 1, 2000].map((amount) => formatCount(amount, "tool"))).toEqual([
    "0 tools",
    "1 tool",
    "2,000 tools",
  ]);
});

test("columns line up after their cells are escaped, with no trailing blanks", () => {
  expect(
    alignColumns([
      ["a\n", "one"],
      ["b", ""],
      ["c", "three"],
    ]),
  ).toEqual(["a\\u{a}   one", "b", "c        three"]);
});

test("one very wide cell does not pad the other rows to its width", () => {
  expect(
    alignColumns([
      ["x".repeat(500), "a"],
      ["y", "b"],
    ])[1],
  ).toBe(`${"y".padEnd(60)}   b`);
});
