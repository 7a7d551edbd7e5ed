// Database sessions that get in a broker's way, and servers that a test may reconfigure.
import pg from "pg";
import { onTestFinished } from "vitest";
import { databaseEnvironment } from "../../support/postgres.ts";
import { startPostgres } from "../../support/postgres-server.ts";

/** Begins a transaction with this SQL, and leaves it open as a process that lost its link would. Returns how to end it. */
export async function stall(world, sql) {
  const client = new pg.Client(world.env.TOOLGRANT_DATABASE_URL).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`begin; ${sql}`);
  return () => client.query("commit");
}

/** A server for one test, with the options of a world on it. */
export async function ownServer(options) {
  const postgres = await startPostgres(options);
  onTestFinished(postgres.stop);
  const database = { ...(await databaseEnvironment("postgres")), TOOLGRANT_DATABASE_URL: postgres.url };
  return { postgres, place: { database } };
}

/** Notes whether a promise has ended. */
export function tracked(promise) {
  const state = { isDone: false, result: promise.finally(() => Object.assign(state, { isDone: true })) };
  return state;
}
