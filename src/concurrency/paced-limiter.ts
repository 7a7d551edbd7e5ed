import pLimit from "p-limit";
import { createSemaphore } from "./semaphore.ts";

/** Runs `work` when its turn comes. */
export type PacedLimiter = <Result>(work: () => Promise<Result>) => Promise<Result>;

interface PacedLimiterOptions {
  /** How many tasks hold a slot at once. */
  slots: number;
  /** Milliseconds after which a task gives up its slot, and runs on without one. */
  slotTime: number;
  /** How many tasks run at once, with a slot or without. */
  maxRunning: number;
}

/** A concurrency limit for tasks that are either quick or waiting. Those that wait hold up the rest only briefly. */
export function createPacedLimiter({ slots, slotTime, maxRunning }: PacedLimiterOptions): PacedLimiter {
  const running = pLimit(maxRunning);
  const takeSlot = createSemaphore(slots);

  return (work) =>
    running(async () => {
      const release = await takeSlot();
      const timer = setTimeout(release, slotTime);
      try {
        return await work();
      } finally {
        clearTimeout(timer);
        release();
      }
    });
}
