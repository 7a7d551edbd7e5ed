import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "../../../src/core/text/duration.ts";

test("a whole number with a unit is a duration", () => {
  expect(["0s", "250ms", "90s", "5m", "2h", "7d"].map(parseDuration)).toEqual([
    0, 250, 90_000, 300_000, 7_200_000, 604_800_000,
  ]);
});

test("the unit may be a word", () => {
  expect(["90 days", "1 hour", "2weeks"].map(parseDuration)).toEqual(["90d", "1h", "14d"].map(parseDuration));
});

test.each(["3 months", "5", "-5m", "1.5h", "5 m", "1h30m", "5M", "5m\n", ""])(
  "%j is not a duration",
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

test("a duration is shown in its largest unit", () => {
  expect([12.4, 30_000, 3_700_000].map(formatDuration)).toEqual(["12ms", "30s", "1h"]);
});
