import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { toolgrant } from "../support/in-process.ts";
import { connector, toFiles } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { runSql } from "../support/postgres-server.ts";
import { createWorld, governing } from "../support/world.ts";

const AUTH = { type: "bearer", secret: { file: "tracker" } };

async function doctor(env, ...args) {
  const { code, json } = await toolgrant(["doctor", ...args, "--json"], { env, cwd: temporaryFolder() });
  expect(code).toBe(json.healthy ? 0 : 1);
  const of = (status) =>
    json.checks
      .filter((check) => check.status === status)
      .map((check) => `${check.area}: ${check.message} ${check.hint}`);
  return {
    errors: of("error"),
    warnings: of("warning").join("\n"),
    areas: json.checks.map(({ area }) => area),
  };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("on a new machine it makes nothing, and notices a mistyped setting", async () => {
  const home = temporaryFolder();

  const { errors, warnings } = await doctor({
    TOOLGRANT_HOME: home,
    TOOLGRANT_DATABSE_URL: "postgres://a:hunter2@b",
  });

  expect([errors, readdirSync(home)]).toEqual([[], []]);
  expect(warnings).toMatch(/Did you mean "TOOLGRANT_DATABASE_URL".*has no manifests/s);
  expect(warnings).not.toContain("hunter2");
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("it reports every broken part in one run, each with its fix", async () => {
    const world = await createWorld();
    const tracker = await world.upstream({ headers: { authorization: "Bearer s3cret" } });
    world.secret("tracker", "s3cret");
    await world.apply(...governing(tracker, { connector: { auth: AUTH } }));
    expect((await doctor(world.env, "-C", world.dir)).errors).toEqual([]);

    writeFileSync(world.env.TOOLGRANT_KEY_FILE, randomBytes(32).toString("base64"));
    chmodSync(join(world.env.TOOLGRANT_SECRETS_DIR, "tracker"), 0o644);
    world.write({ "stray.yaml": "kind: [" });
    const { errors } = await doctor({ ...world.env, TOOLGRANT_ALLOW_NETWORKS: "ten" }, "-C", world.dir);

    expect(errors).toEqual(
      matching(
        /^settings: .*"ten"/,
        /^keyring: .*Add that key/,
        /^repository: .*stray.yaml:1/,
        /^secrets: tracker: .*chmod/,
      ),
    );
  });

  test("it migrates nothing, and names a schema that is too new or a database that is not there", async () => {
    const { env } = await createWorld({ migrated: false });
    const url = env.TOOLGRANT_DATABASE_URL;

    expect((await doctor(env, "--broker")).warnings).toMatch(/fsync is off.*version 0.*toolgrant migrate/s);
    expect(await runSql(url, "select from pg_tables where schemaname = 'public'")).toEqual([]);

    await runSql(url, "create table toolgrant_schema as select 99 as version");
    expect((await doctor(env, "--broker")).errors).toEqual(matching(/version 99.*Upgrade toolgrant/));
    const missing = await doctor({ ...env, TOOLGRANT_DATABASE_URL: `${url}x` }, "--broker");
    expect(missing.errors).toEqual(matching(/^database: .*createdb/));
  });

  test("it checks the privileges of a role, and fetches a repository as a controller would", async () => {
    const world = await createWorld();
    const [broker, controller] = await Promise.all(["broker", "controller"].map(world.envOf));
    const repository = createRepository(temporaryFolder());
    repository.commit(toFiles(connector("tracker", { auth: AUTH })));

    const asBroker = await doctor(broker, "--broker");
    expect([asBroker.errors, asBroker.warnings.includes("role"), asBroker.areas.at(-1)]).toEqual([
      [],
      false,
      "keyring",
    ]);
    expect((await doctor(controller, "--broker")).warnings).toContain("may do more than a broker needs");
    expect((await doctor(broker, "--repo", repository.url)).errors).toEqual(
      matching(/lacks a controller's rights/, /^secrets: tracker/),
    );
    expect((await doctor(controller, "--repo", repository.url, "--branch", "mian")).errors).toEqual(
      matching(/^repository: .*no branch "mian"/),
    );
  });
});
