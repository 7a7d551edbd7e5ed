import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { openDatabase } from "../../src/io/postgres/open.ts";
import { grantRolePrivileges } from "../../src/io/postgres/roles.ts";
import { findPostgres, QUICK_WASM, ROLE_PASSWORD, runSql, startPostgres } from "./postgres-server.ts";

/** Runs a script with one export of the source. In a process of its own, because PGlite blocks the event loop for seconds. */
async function runWith(name, file, script) {
  const source = `import { ${name} } from "${new URL(`../../src/io/postgres/${file}`, import.meta.url)}"; ${script}`;
  await promisify(execFile)(process.execPath, [
    QUICK_WASM,
    "--import=tsx",
    "--input-type=module",
    "-e",
    source,
  ]);
}

/** Migrates a database, and gives a role for brokers and one for controllers the privileges that they have in production. */
async function createTemplate(databaseUrl) {
  const db = await openDatabase({ databaseUrl });
  for (const role of ["broker", "controller"]) {
    await db.query(`create role test_${role} login password '${ROLE_PASSWORD}'`);
    await db.transaction((tx) => grantRolePrivileges(tx, `test_${role}`, role));
  }
  await db.close();
}

/** What tests can ask for, by path. Each is made on first use, so a run pays only for what it needs. */
function createSupplies(dir) {
  let server;
  const made = new Map();
  const get = (path) => made.get(path) ?? made.set(path, makers[path]()).get(path);
  const makers = {
    async "/postgres"() {
      // Tests open thousands of connections, and SCRAM would double the cost of each. Private servers keep it.
      server = await startPostgres({ auth: "md5" });
      return server.url;
    },
    async "/postgres/migrated"() {
      const url = await get("/postgres");
      await runSql(url, "CREATE DATABASE migrated");
      await createTemplate(new URL("migrated", url).href);
      return "migrated";
    },
    async "/embedded"() {
      const home = join(dir, "empty");
      await runWith(
        "openPglite",
        "drivers/embedded/pglite.ts",
        `await (await openPglite(${JSON.stringify(home)})).close();`,
      );
      return home;
    },
    async "/embedded/migrated"() {
      const home = join(dir, "migrated");
      cpSync(await get("/embedded"), home, { recursive: true });
      await runWith(
        "openDatabase",
        "open.ts",
        `await (await openDatabase(${JSON.stringify({ home })})).close();`,
      );
      return home;
    },
  };
  return {
    get,
    async close() {
      await Promise.allSettled(made.values());
      await server?.stop();
    },
  };
}

/** Vitest's global set-up: one PostgreSQL server and the template databases, which workers ask for over an owner-only socket. */
export default async function setUp(project) {
  const hasPostgres = findPostgres() !== undefined;
  if (!hasPostgres && process.env.CI)
    throw new Error("CI must test on PostgreSQL: install its server binaries.");
  if (!hasPostgres)
    console.warn(
      "PostgreSQL is not installed. Tests use the embedded database; those of outages, roles and concurrent sessions are skipped.",
    );

  const dir = mkdtempSync(join(tmpdir(), "toolgrant-run-"));
  const supplies = createSupplies(dir);
  const supplier = createServer((request, response) => {
    supplies.get(request.url).then(
      (value) => response.end(value),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(supplier.listen(join(dir, "socket")), "listening");
  project.provide("databases", { hasPostgres, socketPath: supplier.address() });

  return async () => {
    supplier.close().closeAllConnections();
    await supplies.close();
    rmSync(dir, { recursive: true, force: true });
  };
}
