import { setMaxListeners } from "node:events";
import type { BrokerServices } from "../types.ts";

const POLL_INTERVAL = 250;
/**
 * The least time between two refreshes of one Connector. A discovery uses up the server's rate limit, and some
 * servers announce a change to every new session.
 */
const COOLDOWN = 5_000;

/**
 * Checks a server's catalog when it announces that its tool list has changed, without waiting for a call.
 * Returns a function that stops this.
 */
export function refreshOnListChanged({ control, freshness, log }: BrokerServices): () => void {
  const handled = new Map<string, number>();
  const coolingDown = new Set<string>();
  const stopping = new AbortController();
  // Each open discovery listens to it.
  setMaxListeners(0, stopping.signal);

  async function refresh(connector: string, announcedAt: number): Promise<void> {
    coolingDown.add(connector);
    try {
      const problem = await freshness.refresh(connector, announcedAt, stopping.signal);
      // Marked as handled even after a problem: the controller retries, and each call checks freshness for
      // itself.
      handled.set(connector, announcedAt);
      if (problem) log.debug({ connector, cause: problem.message }, "Could not check an announced change.");
    } catch (error) {
      log.debug({ connector, error }, "Could not check an announced change.");
    }
    setTimeout(() => coolingDown.delete(connector), COOLDOWN).unref();
  }

  const timer = setInterval(() => {
    for (const [connector, announcedAt] of control.announcedChanges)
      if (handled.get(connector) !== announcedAt && !coolingDown.has(connector))
        void refresh(connector, announcedAt);
  }, POLL_INTERVAL).unref();
  return () => {
    clearInterval(timer);
    stopping.abort();
  };
}
