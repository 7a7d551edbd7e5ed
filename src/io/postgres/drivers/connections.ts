// A pool of connections to a PostgreSQL server, each with or without TLS as `sslmode` says.
import { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { MAX_CONNECTIONS } from "../database.ts";
import { pinSettings } from "./session-settings.ts";
import { requireChannelBinding } from "./tls/channel-binding.ts";
import { loadTlsContext, type TlsContext } from "./tls/context.ts";
import { clearerFailure, mayFallBack } from "./tls/failures.ts";
import { requiresTls } from "./tls/options.ts";
import type { Transport } from "./transport.ts";
import type { DatabaseUrl } from "./url.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 2_000;
const LOOPBACK = /^((::ffff:)?127\.|::1$)/;

export interface Connections {
  /**
   * Calls `use` in the tick that the client leaves the pool, so that it is never without an error listener.
   * `ownsSession` is false behind a pooler.
   */
  checkOut<Result>(use: (client: pg.PoolClient, ownsSession: boolean) => Result): Promise<Result>;
  /** Of the latest connection, if there has been one. */
  transport(): Transport | undefined;
  close(): Promise<void>;
}

/** Whether the first attempt at a connection uses TLS, and whether the second does, if there is one. */
function attemptsOf({ host, tls }: DatabaseUrl): [boolean, boolean?] {
  if (host.startsWith("/") || tls.mode === "disable") return [false];
  if (requiresTls(tls.mode) || tls.channelBinding === "require") return [true];
  return tls.mode === "allow" ? [false, true] : [true, false];
}

/** Once pg has closed its side, do not wait for an unresponsive server to close the other. */
function closeOnFinish<Stream extends pg.Connection["stream"]>(stream: Stream): Stream {
  return stream.once("finish", () => stream.destroy());
}

export function openConnections(url: DatabaseUrl, assumePooler: boolean): Connections {
  const { connectionString, host, tls } = url;
  const [first, second] = attemptsOf(url);
  const tlsContext = first || second ? loadTlsContext(tls, host) : undefined;
  const sockets = new Set<Socket>();
  /** How many callers wait for their second attempt. New connections are of that kind only while one does. */
  let fallingBack = 0;
  /** A bystander's connection may be of the second kind too. Its failure must not prolong the fallback. */
  const failuresOfSecondKind = new WeakSet<object>();
  let transport: Transport | undefined;

  class Client extends pg.Client {
    readonly context: TlsContext | undefined;
    readonly checkBinding: (() => void) | undefined;
    ownsSession = false;

    constructor(config?: pg.ClientConfig) {
      const context = (fallingBack > 0 ? second : first) ? tlsContext?.() : undefined;
      super({
        ...config,
        ssl: context?.ssl ?? false,
        sslnegotiation: context ? tls.negotiation : "postgres",
        enableChannelBinding: context !== undefined && tls.channelBinding !== "disable",
      });
      this.context = context;
      this.checkBinding =
        tls.channelBinding === "require" ? requireChannelBinding(this.connection) : undefined;
      if (fallingBack > 0)
        for (const event of ["error", "errorMessage"])
          this.connection.once(event, (error) => failuresOfSecondKind.add(error));
      this.connection.once("sslconnect", () => closeOnFinish(this.connection.stream));
    }
  }

  const pool = new pg.Pool({
    Client,
    connectionString,
    max: MAX_CONNECTIONS,
    fallback_application_name: "toolgrant",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 30_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types: { getTypeParser: () => String },
    stream() {
      const socket = new Socket();
      sockets.add(socket.once("close", () => sockets.delete(socket)));
      return closeOnFinish(socket);
    },
    async onConnect(client) {
      const { context, checkBinding, connection } = client as Client;
      checkBinding?.();
      transport = {
        local: host.startsWith("/") || LOOPBACK.test((connection.stream as Socket).remoteAddress ?? ""),
        encrypted: context !== undefined,
        // A check protects nothing if failing it leads to plain text.
        verifies: context && second === undefined ? context.verifies : "nothing",
      };
      (client as Client).ownsSession = await pinSettings(client as Client, url.name, assumePooler);
    },
  });
  // The pool drops an idle connection that fails, and the next query makes a new one.
  pool.on("error", () => {});

  const attempt: Connections["checkOut"] = (use) =>
    new Promise((resolve, reject) => {
      pool.connect((error, client) =>
        client ? resolve(use(client, client instanceof Client && client.ownsSession)) : reject(error),
      );
    });
  return {
    checkOut: (use) =>
      attempt(use).catch(async (firstError: Error) => {
        if (second === undefined || !mayFallBack(firstError) || failuresOfSecondKind.has(firstError))
          throw firstError;
        fallingBack += 1;
        try {
          return await attempt(use);
        } catch (error) {
          throw first ? clearerFailure(firstError, error) : clearerFailure(error, firstError);
        } finally {
          fallingBack -= 1;
        }
      }),
    transport: () => transport,
    async close() {
      await Promise.race([pool.end(), delay(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
      for (const socket of sockets) socket.destroy();
    },
  };
}
