// The entry point of io/mcp, toolgrant's own MCP client. The SDKs' clients can send a call again after an
// error, which could repeat a write, so this one is used instead.
//
// A call goes down through these files:
// - session-pool.ts finds or opens (handshake.ts) a channel to the server, and leases it to the caller.
// - call.ts builds the `tools/call` request, and turns its reply into an `Exchange` (exchange.ts).
// - request.ts sends one message through the network guard, and waits for its reply.
//
// Three rules hold throughout:
// - A call is never sent twice. call.ts says how each layer keeps to that.
// - `unsent` is reported only when it is certain that no byte of the request left this process. See
//   `Exchange`.
// - A stateful session belongs to one owner, and is never leased to another. See session-pool.ts.
import { setTimeout as delay } from "node:timers/promises";
import { createGuard } from "../http/guard.ts";
import type { NetworkSettings } from "../http/rules.ts";
import { type DiscoveryResult, discoverTools } from "./discover.ts";
import type { UpstreamEndpoint } from "./endpoint.ts";
import { createHandshaker } from "./handshake.ts";
import { createSessionPool, type SessionLimits, type SessionPool } from "./session-pool.ts";

/**
 * The client for all remote MCP servers. Every request goes through the network guard. No method rejects: a
 * failure is returned as a value.
 */
export interface Upstreams extends Omit<SessionPool, "close"> {
  /** Lists the server's tools. */
  discover(endpoint: UpstreamEndpoint, signal?: AbortSignal): Promise<DiscoveryResult>;

  /** Ends every session, and aborts the calls that are still running. */
  close(): Promise<void>;
}

const SESSION_LIMITS: SessionLimits = { perEndpoint: 256, overall: 1_024, idleTime: 15 * 60_000 };
/** How long `close` waits for servers to acknowledge the end of their sessions. */
const CLOSE_TIMEOUT_MS = 1_000;

/**
 * Throws the Fault `invalid_setting` if a network setting is malformed. `onListChanged` is called for every
 * `notifications/tools/list_changed` that a server sends, so keep it cheap.
 */
export function createUpstreams(
  settings: NetworkSettings & { strict: boolean },
  events?: { onListChanged(connector: string): void },
  sessionLimits?: Partial<SessionLimits>,
): Upstreams {
  const guard = createGuard(settings);
  const handshaker = createHandshaker(guard);
  const onListChanged = events && ((connector: string): void => events.onListChanged(connector));
  const pool = createSessionPool(handshaker, { ...SESSION_LIMITS, ...sessionLimits }, onListChanged);
  return {
    ...pool,
    discover: (endpoint, signal) => discoverTools(handshaker, endpoint, settings.strict, signal),

    async close() {
      pool.close();
      await Promise.race([handshaker.ended(), delay(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
      await guard.close();
    },
  };
}
