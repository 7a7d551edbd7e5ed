import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { runLoop } from "../../controllers/loop.ts";
import { createMetrics } from "../../src/io/metrics.ts";
import { createGate } from "../support/gate.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function run(pass) {
  const log = { info: vi.fn(), error: vi.fn() };
  return { log, loop: runLoop({ name: "test", pass }, { every: 1_000, log, metrics: createMetrics() }) };
}

test("pauses are jittered, double after each failure up to eight times, and an outage is logged once", async () => {
  const starts = [];
  const { log, loop } = run(async () => {
    if (starts.push(Date.now()) <= 4) throw new Error("down");
  });

  await vi.advanceTimersByTimeAsync(60_000);
  await loop.stop();

  const pauses = starts.slice(1).map((start, index) => start - starts[index]);
  for (const [index, expected] of [2_000, 4_000, 8_000, 8_000, 1_000].entries()) {
    expect(Math.abs(pauses[index] - expected)).toBeLessThanOrEqual(expected / 10 + 1);
  }
  expect(new Set(pauses.slice(4)).size).toBeGreaterThan(1);
  expect(log.error).toHaveBeenCalledOnce();
});

test("wake-ups during a pass make exactly one more, straight after it", async () => {
  const gate = createGate();
  const pass = vi.fn(() => gate.hold());
  const { loop } = run(pass);
  await gate.reached;

  loop.wake();
  loop.wake();
  gate.open();
  await vi.advanceTimersByTimeAsync(0);

  expect(pass).toHaveBeenCalledTimes(2);
  await loop.stop();
});
