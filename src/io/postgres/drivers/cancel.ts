import pg from "pg";

const TIMEOUT_MS = 2_000;

/** The parts of the `pg` package that its type declarations leave out. */
interface Backend {
  processID: number;
  secretKey: number;
  sslNegotiation: "postgres" | "direct";
}
interface CancelConnection extends pg.Connection {
  connect(portOrPath: number | string, host?: string): void;
  requestSsl(): void;
  cancel(processID: number, secretKey: number): void;
}

/**
 * Sends a CancelRequest for the client's running statement. PostgreSQL does not notice a closed connection
 * while it waits for a lock. Without this, abandoned statements would use up its connections, and run long
 * after their callers were refused. The request uses TLS if the client does, because some proxies route by it.
 */
export function cancelStatement(client: pg.PoolClient, done: () => void): void {
  const { host, port, ssl, sslNegotiation, processID, secretKey } = client as pg.PoolClient & Backend;
  const config = { ssl, sslNegotiation } as pg.ConnectionConfig;
  const connection = new pg.Connection(config) as CancelConnection;
  const abandon = (): void => void connection.stream.destroy();
  const timer = setTimeout(abandon, TIMEOUT_MS);
  connection.on("error", abandon).once("end", () => {
    clearTimeout(timer);
    done();
  });
  connection.once(ssl ? "sslconnect" : "connect", () => connection.cancel(processID, secretKey));
  if (ssl && sslNegotiation !== "direct") connection.once("connect", () => connection.requestSsl());
  if (host.startsWith("/")) connection.connect(`${host}/.s.PGSQL.${port}`);
  else connection.connect(port, host);
}
