import { expect, test } from "vitest";
import { createSteadyClock } from "../../../src/control/state/steady-clock.ts";

const HOUR = 3_600_000;

test("the steady clock follows drift at once, a step once it has lasted a minute, and no slow reading", () => {
  const clock = createSteadyClock(0);
  /** Reads a database clock that is `ahead` at `moment`, and returns how far ahead the steady clock then is. */
  const offsetAfter = (moment, ahead, roundTrip = 0) => {
    clock.observe(moment + ahead, moment - roundTrip, moment);
    return clock.timeAt(moment).time - moment;
  };

  expect(clock.timeAt(0)).toBeUndefined();
  expect([offsetAfter(0, 5), offsetAfter(1_000, 900), offsetAfter(2_000, 0, 600)]).toEqual([5, 900, 900]);
  expect([offsetAfter(3_000, HOUR), offsetAfter(62_000, HOUR), offsetAfter(63_000, 0)]).toEqual([
    900, 900, 0,
  ]);
  expect([offsetAfter(64_000, -HOUR), offsetAfter(123_000, -HOUR), offsetAfter(124_000, -HOUR)]).toEqual([
    0,
    0,
    -HOUR,
  ]);
});

test("a first reading that the host disagrees with is in doubt, until they agree or it has lasted a minute", () => {
  const [passing, lasting] = [createSteadyClock(0), createSteadyClock(0)];
  for (const clock of [passing, lasting]) clock.observe(HOUR, 0, 0);
  expect(passing.timeAt(1_000)).toEqual({ time: HOUR + 1_000, doubt: -HOUR });

  passing.observe(2_000, 2_000, 2_000);

  expect(passing.timeAt(3_000)).toEqual({ time: 3_000, doubt: 0 });
  expect([lasting.timeAt(59_000).doubt, lasting.timeAt(60_000).doubt]).toEqual([-HOUR, 0]);
});
