import type pg from "pg";
import { cancelStatement } from "./cancel.ts";
import { openConnections } from "./connections.ts";
import {
  type Driver,
  type DriverSession,
  IDLE_TRANSACTION_MS,
  NO_ROWS,
  type RawResult,
  type Statement,
} from "./driver.ts";
import { translateConnectError, translateDriverError } from "./faults.ts";
import type { Environment } from "./tls/options.ts";
import { parseDatabaseUrl } from "./url.ts";

/**
 * A driver for a PostgreSQL server, with a connection pool. No session state outlives a transaction, so a
 * pooler such as PgBouncer may sit in between. `env` has libpq's variables, such as PGSSLMODE.
 */
export function poolDriver(url: string, env: Environment = process.env): Driver {
  const parsed = parseDatabaseUrl(url.trim(), env);
  const { name } = parsed;
  const connections = openConnections(parsed);
  let closing: Promise<void> | undefined;
  return {
    name,
    acquire: () =>
      connections
        .checkOut((client) => createSession(client, name))
        .catch((error: unknown) => {
          throw translateConnectError(error, name);
        }),
    transport: connections.transport,
    close: () => (closing ??= connections.close()),
  };
}

function createSession(client: pg.PoolClient, name: string): DriverSession {
  let lost: Error | undefined;
  let running = false;
  const onError = (error: Error): void => {
    lost ??= error;
  };
  client.on("error", onError);
  return {
    async run(statement) {
      running = true;
      try {
        return await send(client, statement);
      } catch (error) {
        throw translateDriverError(lost ?? error, name);
      } finally {
        running = false;
      }
    },
    release(broken) {
      const giveBack = (): void => client.off("error", onError).release(broken);
      // A pooler forwards a cancellation only while the connection that it names is open.
      if (running) cancelStatement(client, giveBack);
      else giveBack();
    },
  };
}

async function send(client: pg.PoolClient, { sql, values, begins }: Statement): Promise<RawResult> {
  if (values === undefined) {
    await client.query(
      begins ? `${sql}; SET LOCAL idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}` : sql,
    );
    return NO_ROWS;
  }
  const query = { text: sql, values, rowMode: "array" as const, queryMode: "extended" };
  return client.query<(string | null)[]>(query);
}
