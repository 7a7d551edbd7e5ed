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
import { Execution } from "./execution.ts";
import { translateConnectError, translateDriverError } from "./faults.ts";
import type { Environment } from "./tls/options.ts";
import { parseDatabaseUrl } from "./url.ts";

/**
 * A driver for a PostgreSQL server, with a connection pool. A pooler such as PgBouncer may sit in between: no
 * session state then outlives a transaction. `env` has libpq's variables, such as PGSSLMODE.
 */
export function poolDriver(url: string, env: Environment = process.env, assumePooler = false): Driver {
  const parsed = parseDatabaseUrl(url.trim(), env);
  const { name } = parsed;
  const connections = openConnections(parsed, assumePooler);
  let closing: Promise<void> | undefined;
  return {
    name,
    acquire: () =>
      connections
        .checkOut((client, ownsSession) => createSession(client, name, ownsSession))
        .catch((error: unknown) => {
          throw translateConnectError(error, name);
        }),
    transport: connections.transport,
    close: () => (closing ??= connections.close()),
  };
}

function createSession(client: pg.PoolClient, name: string, mayPrepare: boolean): DriverSession {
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
        return await send(client, statement, mayPrepare);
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

async function send(client: pg.PoolClient, statement: Statement, mayPrepare: boolean): Promise<RawResult> {
  const { sql, values, begins } = statement;
  if (values !== undefined) {
    const sent = mayPrepare ? statement : { sql, values };
    return new Promise((resolve, reject) => void client.query(new Execution(sent, resolve, reject)));
  }
  await client.query(
    begins ? `${sql}; SET LOCAL idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}` : sql,
  );
  return NO_ROWS;
}
