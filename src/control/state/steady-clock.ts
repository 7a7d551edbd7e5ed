import type { ExpectedTime } from "../../io/postgres/tables/admission.ts";

/** A reading that took longer than this says too little about when it was made. */
const MAX_ROUND_TRIP = 500;
/** A smaller difference is drift. The SQL function `steady_time` allows twice as much. */
const MAX_DRIFT = 1_000;
/** A step that lasts this long was a correction, and is followed. */
const SETTLING_TIME = 60_000;

/**
 * Follows the database's clock, but not its passing steps. Otherwise a clock that is ahead for a moment would empty
 * every rate's window, and let a duplicate write through. Times other than the database's are by `performance.now()`.
 */
interface SteadyClock {
  observe(time: number, askedAt: number, answeredAt: number): void;
  /** Undefined before the first reading. */
  timeAt(moment: number): ExpectedTime | undefined;
}

const agree = (a: number, b: number): boolean => Math.abs(a - b) <= MAX_DRIFT;

/**
 * `hostOffset` is this host's wall clock less `performance.now()`. The first reading may itself fall in a step. So if
 * the host disagrees with it, it is in doubt until the two agree or it has settled.
 */
export function createSteadyClock(hostOffset: number): SteadyClock {
  let offset: number | undefined;
  let steppedAt: number | undefined;
  let doubtedUntil = -Infinity;
  return {
    observe(time, askedAt, answeredAt) {
      if (answeredAt - askedAt > MAX_ROUND_TRIP) return;
      const seen = time - (askedAt + answeredAt) / 2;
      if (offset === undefined)
        doubtedUntil = agree(seen, hostOffset) ? -Infinity : answeredAt + SETTLING_TIME;
      else if (answeredAt < doubtedUntil && agree(seen, hostOffset)) doubtedUntil = -Infinity;
      else if (!agree(seen, offset)) {
        steppedAt ??= answeredAt;
        if (answeredAt - steppedAt < SETTLING_TIME) return;
      }
      offset = seen;
      steppedAt = undefined;
    },
    timeAt: (moment) =>
      offset === undefined
        ? undefined
        : { time: moment + offset, doubt: moment < doubtedUntil ? hostOffset - offset : 0 },
  };
}
