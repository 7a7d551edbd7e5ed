import { expect, test } from "vitest";
import { canStepClock } from "../support/stepping-clock.ts";
import { check } from "./check.ts";
import { runTrial } from "./run/trial.ts";

test.runIf(canStepClock)(
  "a short fault run, with each fault once, keeps every promise",
  { timeout: 300_000 },
  async () => {
    expect(check(await runTrial({ seed: 7, size: 1_000, seconds: 240 })).failures).toEqual([]);
  },
);
