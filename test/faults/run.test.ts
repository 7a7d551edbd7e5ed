import { expect, test } from "vitest";
import { hasPostgres } from "../support/postgres.ts";
import { FAKETIME } from "../support/postgres-server.ts";
import { check } from "./check.ts";
import { runTrial } from "./run/trial.ts";

test.runIf(hasPostgres && FAKETIME)(
  "a short fault run, with each fault once, keeps every promise",
  { timeout: 300_000 },
  async () => {
    expect(check(await runTrial({ seed: 7, size: 1_000, seconds: 240 })).failures).toEqual([]);
  },
);
