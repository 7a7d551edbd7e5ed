import { defineConfig } from "vitest/config";
import { SHARED } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...SHARED,
    include: ["test/interop/*.test.ts"],
    globalSetup: ["test/interop/support/preconditions.ts", SHARED.globalSetup],
    testTimeout: 300_000,
    maxWorkers: 2,
  },
});
