import { callOnce } from "./call.ts";
import type { UpstreamEndpoint } from "./endpoint.ts";
import type { LeasedSession } from "./exchange.ts";
import type { OpenedChannel } from "./handshake.ts";
import { listenToServer } from "./listen.ts";

/**
 * An open channel in the session pool. It counts its leases, so that retiring it never interrupts a call. Its
 * states are open, retired (out of the pool, with calls still running) and ended.
 */
export interface PooledChannel {
  lease(endpoint: UpstreamEndpoint): LeasedSession;
  /** When the last lease was released, by `performance.now()`. Undefined while the channel is leased. */
  idleSince(): number | undefined;
  /** Takes the channel out of the pool. It ends when its last lease is released, or now if it has none. */
  retire(): void;
  /** Ends the channel now, even if it is leased. */
  end(): void;
}

interface PooledChannelEvents {
  /** The channel must not be leased again. Called once, before `onEnded`. */
  onRetired(): void;
  onEnded(): void;
}

export function createPooledChannel(
  { channel, announcesListChanges }: OpenedChannel,
  events: PooledChannelEvents,
): PooledChannel {
  let state: "open" | "retired" | "ended" = "open";
  let leases = 0;
  let releasedAt = performance.now();
  const wantsListChanges = channel.modern && announcesListChanges && channel.onListChanged !== undefined;
  const stopListening =
    wantsListChanges || channel.sessionId !== undefined ? listenToServer(channel, retire) : undefined;
  channel.router?.closed.then(retire);

  function end(): void {
    if (state === "ended") return;
    if (state === "open") events.onRetired();
    state = "ended";
    stopListening?.();
    channel.router?.close("cut");
    events.onEnded();
  }

  function retire(): void {
    if (leases === 0) end();
    else if (state === "open") {
      state = "retired";
      events.onRetired();
    }
  }

  function lease(endpoint: UpstreamEndpoint): LeasedSession {
    let isHeld = true;
    leases++;
    return {
      callOnce: (call) => callOnce(channel, endpoint, call, retire),
      release() {
        if (!isHeld) return;
        isHeld = false;
        if (--leases > 0) return;
        releasedAt = performance.now();
        if (state === "retired") end();
      },
    };
  }

  return { lease, retire, end, idleSince: () => (leases === 0 ? releasedAt : undefined) };
}
