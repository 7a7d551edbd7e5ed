import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findPostgres, startPostgres } from "./postgres-server.ts";

/** In a process of its own, because creating the database blocks the event loop for seconds. */
async function createTemplate(home) {
  const module = new URL("../../src/io/postgres/drivers/embedded/pglite.ts", import.meta.url);
  const script = `import { openPglite } from "${module}"; await (await openPglite(process.argv[1])).close();`;
  await promisify(execFile)(process.execPath, ["--import=tsx", "--input-type=module", "-e", script, home]);
  return home;
}

/**
 * Vitest's global set-up. A run has one PostgreSQL server and one embedded template, each made when the first
 * test asks for it over an owner-only socket, so that a run which needs neither pays for neither.
 */
export default async function setUp(project) {
  const hasPostgres = findPostgres() !== undefined;
  if (!hasPostgres && process.env.CI)
    throw new Error("CI must test on PostgreSQL: install its server binaries.");
  if (!hasPostgres)
    console.warn(
      "PostgreSQL is not installed. Tests use the embedded database; those of outages, roles and concurrent sessions are skipped.",
    );

  const dir = mkdtempSync(join(tmpdir(), "toolgrant-run-"));
  let postgres;
  let template;
  const supply = async (what) => {
    if (what === "/template") {
      template ??= createTemplate(join(dir, "template"));
      return template;
    }
    postgres ??= startPostgres();
    return (await postgres).url;
  };
  const supplier = createServer((request, response) => {
    supply(request.url).then(
      (value) => response.end(value),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(supplier.listen(join(dir, "socket")), "listening");
  project.provide("databases", { hasPostgres, socketPath: supplier.address() });

  return async () => {
    supplier.close().closeAllConnections();
    await Promise.allSettled([postgres?.then((server) => server.stop()), template]);
    rmSync(dir, { recursive: true, force: true });
  };
}
