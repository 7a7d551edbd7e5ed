import { expect, test } from "vitest";
import { parseExpiry, parseInstant } from "../../../src/core/manifest/values.ts";
import { grant, policyTest } from "../../support/manifests.ts";
import { parseInvalid } from "./parsing.ts";

test("a date starts at midnight UTC, and a Grant lasts until the end of that day", () => {
  expect(parseInstant("2028-02-29")).toBe(Date.UTC(2028, 1, 29));
  expect(parseExpiry("2028-02-29")).toBe(Date.UTC(2028, 2, 1));
});

test.each(["2027-03-31T17:00:00Z", "2027-03-31t17:00:00.000000z", "2027-03-31 19:00:00+02:00"])(
  "%s parses to the same instant",
  (text) => {
    expect([parseInstant(text), parseExpiry(text)]).toEqual([
      Date.UTC(2027, 2, 31, 17),
      Date.UTC(2027, 2, 31, 17),
    ]);
  },
);

test.each([
  "2027-02-29",
  "2027-04-31T00:00:00Z",
  "2027-13-01",
  "2027-3-1",
  "01/02/2027",
  "2027-03-31T17:00:00",
  "2027-03-31T24:00:00Z",
  "2027-03-31T17:00:00+25:00",
  "9999-12-31T23:00:00-05:00",
  "",
])("%j is not a valid time", (text) => {
  expect(parseExpiry(text)).toBeUndefined();
  expect(parseInvalid(grant("a", { expires: text })).message).toContain("a date that exists");
  const allow = [{ connector: "c", tool: "t" }];
  expect(parseInvalid(policyTest("a", { caller: {}, allow, at: text })).message).toContain(
    "a date that exists",
  );
});
