import { onTestFinished } from "vitest";
import { databaseFromDriver } from "../../../../src/io/postgres/drivers/database-from-driver.ts";
import { openEmbedded } from "../../../../src/io/postgres/drivers/embedded/embedded.ts";
import { poolDriver } from "../../../../src/io/postgres/drivers/pool.ts";
import { databaseEnvironment, STORES } from "../../../support/postgres.ts";

/** "socket" is the embedded database as a second command reaches it. */
export const ROUTES = [...STORES, "socket"];

export function closedAfterTest(closable) {
  onTestFinished(() => closable.close());
  return closable;
}

/** A driver on an empty database, with no migrations applied. */
export async function openDriver(route) {
  const env = await databaseEnvironment(route === "postgres" ? route : "embedded");
  if (route === "postgres") return closedAfterTest(poolDriver(env.TOOLGRANT_DATABASE_URL));
  const holder = closedAfterTest(await openEmbedded(env.TOOLGRANT_HOME, { share: true }));
  return route === "socket" ? closedAfterTest(await openEmbedded(env.TOOLGRANT_HOME)) : holder;
}

export async function openEmpty(route) {
  return databaseFromDriver(await openDriver(route));
}

export function connectTo(url) {
  return closedAfterTest(databaseFromDriver(poolDriver(url)));
}

/** The error that a promise rejects with. */
export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("Expected a failure.")),
    (error) => error,
  );
}
