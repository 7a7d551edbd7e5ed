import pLimit, { type LimitFunction } from "p-limit";
import { Fault } from "../core/fault.ts";
import { formatCount } from "../core/text/format.ts";

/** Runs `work` when its turn comes in the caller's queue. Throws the Fault `overloaded` if that queue is full. */
type PerCallerLimiter = <Result>(caller: string, work: () => Promise<Result>) => Promise<Result>;

interface LimiterOptions {
  /** How many of one caller's tasks run at once. */
  concurrency: number;
  /** How many tasks one caller may have, counting those that are running. */
  maxQueued: number;
}

/** Gives each caller a queue of its own, so that one caller's backlog never delays another's work. */
export function createPerCallerLimiter({ concurrency, maxQueued }: LimiterOptions): PerCallerLimiter {
  const queues = new Map<string, { run: LimitFunction; size: number }>();
  return async (caller, work) => {
    const queue = queues.get(caller) ?? { run: pLimit(concurrency), size: 0 };
    if (queue.size >= maxQueued) {
      const message = `The limit of ${formatCount(maxQueued, "request")} waiting has been reached.`;
      throw new Fault("overloaded", message, "Send fewer at once.");
    }
    queues.set(caller, queue);
    queue.size++;
    try {
      return await queue.run(work);
    } finally {
      if (--queue.size === 0) queues.delete(caller);
    }
  };
}
