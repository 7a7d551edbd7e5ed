import { expect, test } from "vitest";
import { didYouMean } from "../../../src/core/text/suggest.ts";

test("the nearest name is offered in its own case", () => {
  expect(didYouMean("MAXAG", ["every", "maxAge"])).toBe(' Did you mean "maxAge"?');
});

test("nothing is offered when nothing is near", () => {
  expect(didYouMean("colour", ["every", "maxAge"])).toBe("");
  expect(didYouMean("colour", [])).toBe("");
});
