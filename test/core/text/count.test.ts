import { expect, test } from "vitest";
import { count } from "../../../src/core/text/count.ts";

test("a count agrees with its noun and groups its digits", () => {
  expect([0, 1, 2000].map((amount) => count(amount, "tool"))).toEqual(["0 tools", "1 tool", "2,000 tools"]);
});
