import { setTimeout as delay } from "node:timers/promises";

const MAX_PAUSE = 100;

/**
 * Repeats `attempt` while its result says that a lock is taken, and returns even such a result after `timeout`
 * milliseconds. Most locks are free again at once, so the pauses start at nothing. They are random, so that rivals
 * fall out of step.
 */
export async function retryWhileBusy<Result>(
  attempt: () => Promise<Result>,
  isBusy: (result: Result) => boolean,
  timeout: number,
): Promise<Result> {
  const startedAt = performance.now();
  for (let attempts = 0; ; attempts++) {
    const result = await attempt();
    const waited = performance.now() - startedAt;
    if (!isBusy(result) || waited >= timeout) return result;
    if (attempts > 0) await delay(Math.random() * Math.min(waited / 4, MAX_PAUSE));
  }
}
