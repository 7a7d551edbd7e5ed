import { defineConfig } from "vitest/config";
import { SHARED } from "../../vitest.config.ts";

export default defineConfig({
  test: { ...SHARED, include: ["test/console/tour.ts"], testTimeout: 600_000 },
});
