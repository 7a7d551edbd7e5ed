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
  /** In epoch milliseconds. Null before the first reading. */
  timeAt(moment: number): number | null;
}

export function createSteadyClock(): SteadyClock {
  let offset: number | undefined;
  let steppedAt: number | undefined;
  return {
    observe(time, askedAt, answeredAt) {
      if (answeredAt - askedAt > MAX_ROUND_TRIP) return;
      const seen = time - (askedAt + answeredAt) / 2;
      if (Math.abs(seen - (offset ?? seen)) > MAX_DRIFT) {
        steppedAt ??= answeredAt;
        if (answeredAt - steppedAt < SETTLING_TIME) return;
      }
      offset = seen;
      steppedAt = undefined;
    },
    timeAt: (moment) => (offset === undefined ? null : moment + offset),
  };
}
