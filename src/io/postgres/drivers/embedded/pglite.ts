// Creates and opens PGlite's data directory.
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { PGlite } from "@electric-sql/pglite";
import { Fault } from "../../../../core/fault.ts";
import { escapeLine } from "../../../../core/text/escape.ts";
import { dataFolder, embeddedName, ensurePrivateFolder } from "./home.ts";

/** The major version of PostgreSQL inside the pinned PGlite. */
const POSTGRES_VERSION = "19";
const START_AGAIN =
  "move that folder away and run `toolgrant apply`, which starts without its keys and receipts";

/** Opens the data directory, creating it if need be. The caller holds the lock. */
export async function openPglite(home: string): Promise<PGlite> {
  const folder = dataFolder(home);
  if (existsSync(folder)) assertPostgresVersion(home);
  else await create(folder);

  const pglite = await start(folder).catch((cause: unknown) => {
    throw damagedFault(home, "it does not start", cause);
  });
  // Turn off PGlite's own conversions: values.ts encodes and decodes values for every driver.
  const unchanged = (converters: object): Record<string, (text: string) => string> =>
    Object.fromEntries(Object.keys(converters).map((type) => [type, (text) => text]));
  pglite.parsers = unchanged(pglite.parsers);
  pglite.serializers = unchanged(pglite.serializers);
  return pglite;
}

async function start(folder: string): Promise<PGlite> {
  const { PGlite } = await import("@electric-sql/pglite");
  return PGlite.create(ensurePrivateFolder(folder));
}

/**
 * Builds the directory under a temporary name, so that a process killed half-way leaves nothing under the
 * real one.
 */
async function create(folder: string): Promise<void> {
  const temporary = `${folder}.new`;
  rmSync(temporary, { recursive: true, force: true });
  await (await start(temporary)).close();
  renameSync(temporary, folder);
}

function assertPostgresVersion(home: string): void {
  const file = join(dataFolder(home), "PG_VERSION");
  if (!existsSync(file)) throw damagedFault(home, "PG_VERSION is missing");
  const version = readFileSync(file, "utf8").trim();
  if (version === POSTGRES_VERSION) return;
  throw new Fault(
    "store_incompatible",
    `${dataFolder(home)} was written by PostgreSQL ${escapeLine(version)}, and this toolgrant embeds PostgreSQL ${POSTGRES_VERSION}.`,
    `Use the toolgrant release that made it, or ${START_AGAIN}.`,
  );
}

function damagedFault(home: string, reason: string, cause?: unknown): Fault {
  return new Fault(
    "store_damaged",
    `Cannot use ${embeddedName(home)}: ${reason}.`,
    `Check that the disk has space. Then restore ${dataFolder(home)} from a backup, or ${START_AGAIN}.`,
    { cause },
  );
}
