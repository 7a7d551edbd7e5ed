import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findPostgres, runSql, startPostgres } from "./postgres-server.ts";

/** Runs a script with one export of the source. In a process of its own, because PGlite blocks the event loop for seconds. */
async function runWith(name, file, script) {
  const source = `import { ${name} } from "${new URL(`../../src/io/postgres/${file}`, import.meta.url)}"; ${script}`;
  await promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", source]);
}

const migrate = (location) =>
  runWith("openDatabase", "open.ts", `await (await openDatabase(${JSON.stringify(location)})).close();`);

/** What tests can ask for, by path. Each is made on first use, so a run pays only for what it needs. */
function createSupplies(dir) {
  let server;
  const made = new Map();
  const get = (path) => made.get(path) ?? made.set(path, makers[path]()).get(path);
  const makers = {
    async "/postgres"() {
      server = await startPostgres();
      return server.url;
    },
    async "/postgres/migrated"() {
      const url = await get("/postgres");
      await runSql(url, "CREATE DATABASE migrated");
      await migrate({ databaseUrl: new URL("migrated", url).href });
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
      await migrate({ home });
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
