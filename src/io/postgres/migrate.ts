import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { codeOf, Fault, isFault, messageOf } from "../../core/fault.ts";
import type { Queryable } from "./database.ts";
import { databaseFromDriver, inTransaction, type Transaction } from "./drivers/database-from-driver.ts";
import type { Driver } from "./drivers/driver.ts";

export interface SchemaVersions {
  from: number;
  to: number;
}

const FOLDER = fileURLToPath(new URL("migrations", import.meta.url));
const TIMEOUT_MS = 10 * 60_000;
/** The advisory lock for migrating: "toolgran" in ASCII. Every release must take the same lock. */
const MIGRATION_LOCK = "8390047142197223790";
const UNDEFINED_TABLE = "42P01";
const NO_SCHEMA_TO_CREATE_IN = "3F000";

/**
 * Returns the schema's current version (`from`) and the version that it should have (`to`). It changes
 * nothing.
 */
export async function checkSchema(driver: Driver, folder = FOLDER): Promise<SchemaVersions> {
  const latest = latestVersion(folder);
  const found = await readSchemaVersion(databaseFromDriver(driver)).catch((error: unknown) => {
    if (codeOf(error) === UNDEFINED_TABLE) return 0;
    throw error;
  });
  // One version ahead is a rolling upgrade: each schema keeps the release before it working.
  if (found <= latest + 1) return { from: found, to: Math.max(found, latest) };
  throw new Fault(
    "schema_too_new",
    `The schema of ${driver.name} is at version ${found}, and this toolgrant works with ${latest} or ${latest + 1}.`,
    "Upgrade toolgrant.",
  );
}

/** Applies the missing migrations in one transaction. If none is missing, this costs one query. */
export async function migrate(driver: Driver, folder = FOLDER): Promise<SchemaVersions> {
  const needed = await checkSchema(driver, folder);
  if (needed.from === needed.to) return needed;
  const migration = await upgrade(driver, folder, needed.to);
  // A newer release may have migrated first, to a version that this one cannot use.
  return migration.to > needed.to ? checkSchema(driver, folder) : migration;
}

function latestVersion(folder: string): number {
  const missing = (cause?: unknown): Fault =>
    new Fault("migration_failed", `There are no migrations in ${folder}.`, "Install toolgrant again.", {
      cause,
    });
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    throw missing(error);
  }
  const latest = Math.max(0, ...names.map((name) => Number(/^(\d+)\.do\.(.+\.)?sql$/.exec(name)?.[1] ?? 0)));
  if (latest === 0) throw missing();
  return latest;
}

async function readSchemaVersion(db: Queryable): Promise<number> {
  const [row] = await db.query<{ version: number | null }>(
    "SELECT max(version) AS version FROM toolgrant_schema",
  );
  return row?.version ?? 0;
}

async function upgrade(driver: Driver, folder: string, latest: number): Promise<SchemaVersions> {
  const { default: Postgrator } = await import("postgrator");
  return inTransaction(driver, "READ COMMITTED", async (tx) => {
    const from = await lockSchema(tx);
    if (from >= latest) return { from, to: from };
    await new Postgrator({
      driver: "pg",
      schemaTable: "toolgrant_schema",
      migrationPattern: `${folder.replace(/[^\w/.]/gu, "\\$&")}/*.sql`,
      newline: "LF",
      execQuery: async (sql) => ({ rows: await tx.query(sql) }),
      execSqlScript: (sql) => tx.script(sql, TIMEOUT_MS),
    }).migrate();
    // postgrator reports success when its pattern matches nothing.
    if ((await readSchemaVersion(tx)) !== latest) throw new Error(`the files in ${folder} were not all run`);
    return { from, to: latest };
  }).catch((error: unknown) => {
    throw migrationFault(error, driver.name, latest);
  });
}

/** Waits for any other process that is migrating, and returns the version that it left. */
async function lockSchema(tx: Transaction): Promise<number> {
  // postgrator writes its times without a zone.
  await tx.script(`SET LOCAL timezone = 'UTC'; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`, TIMEOUT_MS);
  const tables = await tx.query(
    "SELECT 1 FROM pg_class WHERE relname = 'toolgrant_schema' AND pg_table_is_visible(oid)",
  );
  if (tables.length > 0) return readSchemaVersion(tx);
  // Create the table here, because postgrator would mistake a table of this name in another schema for ours.
  await tx.query(
    "CREATE TABLE toolgrant_schema (version bigint PRIMARY KEY, name text, md5 text, run_at timestamptz)",
  );
  return 0;
}

function migrationFault(error: unknown, name: string, latest: number): Fault {
  if (isFault(error, "store_forbidden") || codeOf(error) === NO_SCHEMA_TO_CREATE_IN) {
    return new Fault(
      "migration_required",
      `The schema of ${name} must be migrated to version ${latest}, and this role may not change it.`,
      "Run `toolgrant migrate` with the schema's owner in TOOLGRANT_DATABASE_URL.",
      { cause: error },
    );
  }
  if (error instanceof Fault) return error;
  const edited = /^MD5 checksum failed for migration \[(\d+)\]/.exec(messageOf(error))?.[1];
  const reason = edited ? `migration ${edited} was edited after it had been applied` : messageOf(error);
  return new Fault(
    "migration_failed",
    `Could not migrate ${name} to version ${latest}: ${reason}.`,
    `Nothing was changed. ${edited ? "Restore that file, or install toolgrant again." : "Remove the cause, then run `toolgrant migrate`."}`,
    { cause: error },
  );
}
