import type { Services } from "../services.ts";

const POLL = 250;
/** Discovery spends a server's quota, and some servers announce a change to every new session. */
const PAUSE = 5_000;

/** Checks a catalog again once its server has announced a change, with no call to ask for it. Returns how to stop. */
export function heedAnnouncements({ control, freshness, log }: Services): () => void {
  const heeded = new Map<string, number>();
  const resting = new Set<string>();
  const stopping = new AbortController();

  async function heed(connector: string, announcedAt: number): Promise<void> {
    resting.add(connector);
    try {
      const problem = await freshness.refresh(connector, announcedAt, stopping.signal);
      // After a failure the controller retries, and calls check for themselves.
      heeded.set(connector, announcedAt);
      if (problem) log.debug({ connector, cause: problem.message }, "Could not check an announced change.");
    } catch (error) {
      log.debug({ connector, error }, "Could not check an announced change.");
    }
    setTimeout(() => resting.delete(connector), PAUSE).unref();
  }

  const timer = setInterval(() => {
    for (const [connector, announcedAt] of control.announcedChanges)
      if (heeded.get(connector) !== announcedAt && !resting.has(connector)) void heed(connector, announcedAt);
  }, POLL).unref();
  return () => {
    clearInterval(timer);
    stopping.abort();
  };
}
