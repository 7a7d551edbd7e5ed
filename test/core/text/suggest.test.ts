import { expect, test } from "vitest";
import { didYouMean } from "../../../src/core/text/suggest.ts";

test("the nearest name is suggested in its own letter case", () => {
  expect(didYouMean("MAXAG", ["every", "maxAge"])).toBe(' Did you mean "maxAge"?');
});

test("nothing is suggested if no name is close", () => {
  expect(didYouMean("colour", ["every", "maxAge"])).toBe("");
  expect(didYouMean("colour", [])).toBe("");
});
