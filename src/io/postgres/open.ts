import { existsSync } from "node:fs";
import type { Settings } from "../settings.ts";
import type { Database } from "./database.ts";
import { databaseFromDriver } from "./drivers/database-from-driver.ts";
import type { Driver } from "./drivers/driver.ts";
import { type EmbeddedOptions, openEmbedded } from "./drivers/embedded/embedded.ts";
import { dataFolder } from "./drivers/embedded/home.ts";
import { poolDriver } from "./drivers/pool.ts";
import { migrate, type SchemaVersions } from "./migrate.ts";

type DatabaseLocation = Pick<Settings, "home" | "databaseUrl">;

/**
 * Opens the PostgreSQL server if there is a URL, and otherwise the embedded database. It does not migrate.
 */
export async function openDriver(
  { home, databaseUrl }: DatabaseLocation,
  options: EmbeddedOptions,
): Promise<Driver> {
  return databaseUrl === undefined ? openEmbedded(home, options) : poolDriver(databaseUrl);
}

/** Opens the database, and brings its schema up to date. */
export async function openDatabase(
  location: DatabaseLocation,
  options: EmbeddedOptions = {},
): Promise<Database & { embedded: boolean; migration: SchemaVersions }> {
  const embedded = location.databaseUrl === undefined;
  const driver = await openDriver(location, options);
  try {
    return { ...databaseFromDriver(driver), embedded, migration: await migrate(driver) };
  } catch (error) {
    await driver.close();
    throw error;
  }
}

/** False only for an embedded database that nobody has created yet. */
export function databaseExists({ home, databaseUrl }: DatabaseLocation): boolean {
  return databaseUrl !== undefined || existsSync(dataFolder(home));
}
