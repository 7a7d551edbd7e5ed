import { existsSync } from "node:fs";
import type { Settings } from "../settings.ts";
import type { Database } from "./database.ts";
import { databaseOn } from "./drivers/connect.ts";
import { type EmbeddedOptions, openEmbedded } from "./drivers/embedded/embedded.ts";
import { dataFolder } from "./drivers/embedded/home.ts";
import { poolDriver } from "./drivers/pool.ts";
import { type Migration, migrate } from "./migrate.ts";

type Location = Pick<Settings, "home" | "databaseUrl">;

/** Opens PostgreSQL, or else the embedded database, and brings its schema up to date. */
export async function openDatabase(
  { home, databaseUrl }: Location,
  options: EmbeddedOptions = {},
): Promise<Database & { embedded: boolean; migration: Migration }> {
  const embedded = databaseUrl === undefined;
  const driver = embedded ? await openEmbedded(home, options) : poolDriver(databaseUrl);
  try {
    return { ...databaseOn(driver), embedded, migration: await migrate(driver) };
  } catch (error) {
    await driver.close();
    throw error;
  }
}

/** False only for an embedded database that nobody has created yet. */
export function databaseExists({ home, databaseUrl }: Location): boolean {
  return databaseUrl !== undefined || existsSync(dataFolder(home));
}
