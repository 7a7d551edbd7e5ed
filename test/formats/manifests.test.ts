// The `manifests-*` folders hold manifests and templates as releases shipped them. Never change or remove one.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const CASES = readdirSync(import.meta.dirname)
  .filter((name) => name.startsWith("manifests-"))
  .flatMap((release) => {
    const plans = JSON.parse(readFileSync(join(import.meta.dirname, release, "plans.json"), "utf8"));
    return Object.entries(plans).map(([example, plan]) => ({ release, example, plan }));
  });

test.for(CASES)(
  "$example of $release has the digests and the plan that it had",
  async ({ release, example, plan }) => {
    const folder = join(import.meta.dirname, release);
    const world = await createWorld({ env: { TOOLGRANT_TEMPLATES_DIR: join(folder, "templates") } });
    cpSync(join(folder, "examples", example), world.dir, { recursive: true });

    expect(plan.changes).not.toEqual([]);
    expect(await world.json("plan")).toMatchObject(plan);
  },
);
