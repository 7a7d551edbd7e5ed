import { connect, Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import {
  type Driver,
  type DriverSession,
  IDLE_TRANSACTION_MS,
  NO_ROWS,
  type RawResult,
  type Statement,
} from "./driver.ts";
import { translateDriverError } from "./faults.ts";
import { describeDatabaseUrl } from "./url.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 2_000;
const CANCEL_REQUEST = 80877102;

/**
 * A driver for a PostgreSQL server, with a connection pool. No session state outlives a transaction, so a
 * pooler such as PgBouncer may sit in between.
 */
export function poolDriver(url: string): Driver {
  const connectionString = url.trim();
  const name = describeDatabaseUrl(connectionString);
  const sockets = new Set<Socket>();
  const pool = new pg.Pool({
    connectionString,
    fallback_application_name: "toolgrant",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 30_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types: { getTypeParser: () => String },
    stream() {
      const socket = new Socket();
      sockets.add(socket.once("close", () => sockets.delete(socket)));
      // Once pg has closed its side, do not wait for an unresponsive server to close the other.
      return socket.once("finish", () => socket.destroy());
    },
  });
  // The pool drops an idle connection that fails, and the next query makes a new one.
  pool.on("error", () => {});

  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await Promise.race([pool.end(), delay(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
    for (const socket of sockets) socket.destroy();
  };
  return {
    name,
    acquire: () =>
      new Promise((resolve, reject) => {
        // Use the callback form, so that the client is never without an error listener, even for a tick.
        pool.connect((error, client) =>
          client ? resolve(createSession(client, name)) : reject(translateDriverError(error, name)),
        );
      }),
    close: () => (closing ??= close()),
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
      if (running) sendCancelRequest(client).once("close", giveBack);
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

/**
 * Sends a CancelRequest for the client's running statement. PostgreSQL does not notice a closed connection
 * while it waits for a lock. Without this, abandoned statements would use up its connections, and run long
 * after their callers were refused.
 */
function sendCancelRequest(client: pg.PoolClient): Socket {
  const { host, port, processID, secretKey } = client as pg.PoolClient & {
    processID: number;
    secretKey: number;
  };
  const packet = Buffer.alloc(16);
  for (const [index, word] of [packet.length, CANCEL_REQUEST, processID, secretKey].entries())
    packet.writeInt32BE(word, index * 4);
  const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  socket.on("error", () => {}).setTimeout(CLOSE_TIMEOUT_MS, () => socket.destroy());
  socket.resume().write(packet);
  return socket;
}
