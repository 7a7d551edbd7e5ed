import type { BrokerServices } from "../types.ts";

const POLL_INTERVAL = 250;
/** Discovery spends a server's quota, and some servers announce a change to every new session. */
const COOLDOWN = 5_000;

/** Checks a catalog again once its server has announced a change, with no call to ask for it. Returns how to stop. */
export function refreshOnListChanged({ control, freshness, log }: BrokerServices): () => void {
  const handled = new Map<string, number>();
  const coolingDown = new Set<string>();
  const stopping = new AbortController();

  async function refresh(connector: string, announcedAt: number): Promise<void> {
    coolingDown.add(connector);
    try {
      const problem = await freshness.refresh(connector, announcedAt, stopping.signal);
      // After a failure the controller retries, and calls check for themselves.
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
