import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inject, onTestFinished } from "vitest";
import { dataFolder } from "../../src/io/postgres/drivers/embedded/home.ts";
import { grantRolePrivileges } from "../../src/io/postgres/roles.ts";
import { temporaryFolder } from "./folders.ts";
import { ROLE_PASSWORD, runSql } from "./postgres-server.ts";

const run = inject("databases");

export const hasPostgres = run.hasPostgres;
export const STORES = hasPostgres ? ["postgres", "embedded"] : ["embedded"];
const DEFAULT_STORE = STORES[0];

async function fromRun(path) {
  const [response] = await once(get({ socketPath: run.socketPath, path, agent: false }), "response");
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(body);
  return body;
}

/** The URL of a new database on the run's server: an empty one, or a clone of the migrated template. */
export async function createDatabase({ migrated = false } = {}) {
  const server = await fromRun("/postgres");
  const template = migrated ? await fromRun("/postgres/migrated") : "template1";
  const name = `test_${randomBytes(6).toString("hex")}`;
  await runSql(server, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return new URL(name, server).href;
}

/** The URL for a broker's or a controller's limited role. Pass `db` unless it is a clone, which has the privileges already. */
export async function urlWithRole(url, role, db = undefined) {
  await fromRun("/postgres/migrated");
  await db?.transaction((tx) => grantRolePrivileges(tx, `test_${role}`, role));
  return Object.assign(new URL(url), { username: `test_${role}`, password: ROLE_PASSWORD }).href;
}

/** The settings of a new database that lasts until the running test ends. */
export async function databaseEnvironment(store = DEFAULT_STORE, { migrated = false } = {}) {
  const home = temporaryFolder();
  if (store === "embedded") {
    cpSync(dataFolder(await fromRun(migrated ? "/embedded/migrated" : "/embedded")), dataFolder(home), {
      recursive: true,
    });
    return { TOOLGRANT_HOME: home };
  }
  const url = await createDatabase({ migrated });
  const drop = `DROP DATABASE IF EXISTS ${new URL(url).pathname.slice(1)} WITH (FORCE)`;
  onTestFinished(async () => void (await runSql(await fromRun("/postgres"), drop)));
  const keyFile = join(home, "test.key");
  writeFileSync(keyFile, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600 });
  return { TOOLGRANT_HOME: home, TOOLGRANT_DATABASE_URL: url, TOOLGRANT_KEY_FILE: keyFile };
}
