import { existsSync } from "node:fs";
import type { Settings } from "../settings.ts";
import type { Database } from "./database.ts";
import { databaseFromDriver } from "./drivers/database-from-driver.ts";
import type { Driver } from "./drivers/driver.ts";
import { type EmbeddedOptions, openEmbedded } from "./drivers/embedded/embedded.ts";
import { dataFolder } from "./drivers/embedded/home.ts";
import { poolDriver } from "./drivers/pool.ts";
import type { Transport } from "./drivers/transport.ts";
import { migrate, type SchemaVersions } from "./migrate.ts";

type DatabaseLocation = Pick<Settings, "home" | "databaseUrl"> &
  Partial<Pick<Settings, "databaseEnv" | "databasePooler">>;

/**
 * Opens the PostgreSQL server if there is a URL, and otherwise the embedded database. It does not migrate.
 */
export async function openDriver(
  { home, databaseUrl, databaseEnv, databasePooler }: DatabaseLocation,
  options: EmbeddedOptions,
): Promise<Driver> {
  return databaseUrl === undefined
    ? openEmbedded(home, options)
    : poolDriver(databaseUrl, databaseEnv, databasePooler);
}

/** Opens the database, and brings its schema up to date. */
export async function openDatabase(
  location: DatabaseLocation,
  options: EmbeddedOptions = {},
): Promise<Database & { embedded: boolean; migration: SchemaVersions; transport: Transport | undefined }> {
  const embedded = location.databaseUrl === undefined;
  const driver = await openDriver(location, options);
  try {
    const migration = await migrate(driver);
    return { ...databaseFromDriver(driver), embedded, migration, transport: driver.transport?.() };
  } catch (error) {
    await driver.close();
    throw error;
  }
}

/** False only for an embedded database that nobody has created yet. */
export function databaseExists({ home, databaseUrl }: DatabaseLocation): boolean {
  return databaseUrl !== undefined || existsSync(dataFolder(home));
}
