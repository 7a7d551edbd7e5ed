import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { temporaryFolder } from "./folders.ts";
import { canBuildOffsetClock } from "./offset-clock.ts";
import { hasPostgres } from "./postgres.ts";
import { runSql, startPostgres } from "./postgres-server.ts";
import { createWorld } from "./world.ts";

export const canStepClock = Boolean(hasPostgres && (process.env.CI || canBuildOffsetClock()));

/** Returns a `createWorld` whose worlds have `setClock(seconds)`. The tests of a file share one server. */
export function steppingClock() {
  let starting;
  afterAll(async () => (await starting)?.stop());
  return async () => {
    starting ??= startPostgres({ fakeClock: true });
    const { url, setClock } = await starting;
    onTestFinished(() => setClock(0));
    const name = `test_${randomBytes(6).toString("hex")}`;
    await runSql(url, `create database ${name}`);
    const home = temporaryFolder();
    const keyFile = join(home, "test.key");
    writeFileSync(keyFile, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600 });
    const database = {
      TOOLGRANT_HOME: home,
      TOOLGRANT_DATABASE_URL: new URL(name, url).href,
      TOOLGRANT_KEY_FILE: keyFile,
    };
    const world = await createWorld({ database });
    await world.json("migrate");
    return Object.assign(world, { setClock });
  };
}
