// Shares the event loop between tool calls and longer work, such as listing tools. Calls never wait here. The longer work
// gets one short slice in each iteration of the loop. The state is the module's, because a process has one event loop.
import { setImmediate } from "node:timers/promises";
import { appendTo } from "../core/collections.ts";

/** A call needs several iterations of the event loop, and may wait for one slice in each. */
const SLICE_MS = 0.1;

/** Who is waiting for a slice, by account. The first account is served next, and then goes to the back. */
const waiting = new Map<string, (() => void)[]>();
let sliceEnd = 0;

async function serveWaiting(): Promise<void> {
  for (const [account, queue] of waiting) {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
    queue.shift()?.();
    waiting.delete(account);
    if (queue.length > 0) waiting.set(account, queue);
  }
}

/** Resolves when a slice begins. Accounts take turns, so one account's backlog does not delay another account. */
export function nextSlice(account: string): Promise<void> {
  return new Promise((resolve) => {
    const isIdle = waiting.size === 0;
    appendTo(waiting, account, resolve);
    if (isIdle) void serveWaiting();
  });
}

/** How many of an account's tasks are waiting for a slice. */
export function backlogOf(account: string): number {
  return waiting.get(account)?.length ?? 0;
}

export function isSliceOver(): boolean {
  return performance.now() >= sliceEnd;
}

/** Runs a generator to its end. Wherever it yields, it may have to wait for another slice. */
export async function runInSlices<Result>(account: string, steps: Generator<void, Result>): Promise<Result> {
  for (;;) {
    if (isSliceOver()) await nextSlice(account);
    const step = steps.next();
    if (step.done) return step.value;
  }
}
