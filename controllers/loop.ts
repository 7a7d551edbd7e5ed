import { setMaxListeners } from "node:events";
import { messageOf } from "../src/core/fault.ts";
import type { Log } from "../src/io/log.ts";
import type { Metrics } from "../src/io/metrics.ts";

/** One pass of work, which rereads the state that it needs. `runLoop` owns timers, wake-ups and backoff. */
export interface Loop<Name extends string = string> {
  name: Name;
  /** Milliseconds until a failed pass is tried again, if that should be sooner than usual. It doubles each time. */
  firstRetry?: number;
  pass(signal: AbortSignal): Promise<void>;
  /** Called at shutdown, to end any work that passes left running. */
  close?(): Promise<void>;
}

export interface RunningLoop {
  /** Starts a pass now, or as soon as the one under way has ended. */
  wake(): void;
  stop(): Promise<void>;
}

interface LoopOptions {
  /** Milliseconds from the end of one pass to the start of the next, unless the loop is woken. */
  every: number;
  log: Log;
  metrics: Metrics;
}

const JITTER = 0.1;
const MAX_DOUBLINGS = 3;
const MAX_BACKOFF = 2 * 60_000;

function nextDelay({ firstRetry }: Loop, every: number, failures: number): number {
  const doubled =
    firstRetry && failures > 0
      ? firstRetry * 2 ** (failures - 1)
      : every * 2 ** Math.min(failures, MAX_DOUBLINGS);
  const backoff = Math.min(doubled, Math.max(every, MAX_BACKOFF));
  return backoff * (1 + JITTER * (2 * Math.random() - 1));
}

export function runLoop(loop: Loop, { every, log, metrics }: LoopOptions): RunningLoop {
  const stopping = new AbortController();
  // Each open discovery listens to it.
  setMaxListeners(0, stopping.signal);
  let woken = false;
  let interrupt = (): void => {};
  let failures = 0;
  let lastFailure: string | undefined;

  function waitForNextPass(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, nextDelay(loop, every, failures));
      interrupt = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async function pass(): Promise<void> {
    try {
      await loop.pass(stopping.signal);
      if (failures > 0) log.info({ loop: loop.name }, "The loop works again.");
      failures = 0;
      lastFailure = undefined;
    } catch (error) {
      if (stopping.signal.aborted) return;
      failures++;
      metrics.loopFailures.inc({ loop: loop.name });
      // An outage is one line in the log, not one for each retry.
      if (messageOf(error) !== lastFailure)
        log.error({ loop: loop.name, error }, "The loop failed, and will retry.");
      lastFailure = messageOf(error);
    }
  }

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      woken = false;
      await pass();
      if (!woken) await waitForNextPass();
    }
    await loop.close?.();
  }

  function wake(): void {
    woken = true;
    interrupt();
  }

  // Started on the next turn, so that loops which wake each other all exist by then.
  const stopped = Promise.resolve().then(run);
  return {
    wake,
    stop() {
      stopping.abort();
      wake();
      return stopped;
    },
  };
}
