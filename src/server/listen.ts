import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import type { NodeEnv } from "../api/router.ts";
import { codeOf, Fault, messageOf } from "../core/fault.ts";
import { createHttpServer } from "../io/http/server.ts";

/**
 * Longer than a load balancer's usual minute, so that this server never closes a socket that the balancer is
 * about to reuse.
 */
const KEEP_ALIVE_TIMEOUT = 75_000;
/** How long the last replies get to finish before their connections are cut. */
const CLOSE_GRACE_PERIOD = 2_000;

export interface ListenAddress {
  host: string;
  port: number;
}

export interface HttpListener {
  url: string;
  close(): Promise<void>;
}

export async function startListener(
  app: Hono<NodeEnv>,
  { host, port }: ListenAddress,
): Promise<HttpListener> {
  const server = createHttpServer(
    { keepAliveTimeout: KEEP_ALIVE_TIMEOUT, requestTimeout: 60_000 },
    getRequestListener(app.fetch),
  );
  // A closed socket has an address only if it was asked while open. A caller that hangs up must not lose it from its receipt.
  server.on("connection", (socket) => void socket.remoteAddress);
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    const reason = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new Fault(
      "listen_failed",
      `Cannot listen on ${host}:${port}: ${reason}.`,
      "Choose another with --listen.",
    );
  }
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    async close() {
      const closed = once(server.close(), "close");
      const timer = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_PERIOD);
      await closed;
      clearTimeout(timer);
    },
  };
}
