import { expect, test } from "vitest";
import { alignColumns } from "../../../src/core/text/table.ts";

test("columns line up after their cells are made inert, with no trailing blanks", () => {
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
