import { hash } from "node:crypto";
import type { Actor } from "../../control/identity/actor.ts";
import type { LiveState } from "../../control/state/live.ts";
import { listTools } from "../../core/policy/list.ts";
import type { Broker, BrokerServices, WatchEvent } from "../types.ts";

const POLL_INTERVAL = 1_000;
/** A Grant expires without any change of state, so listings are compared this often even on the same state. */
const RELIST_INTERVAL = 30_000;

interface Watcher {
  identity: Actor;
  connector: string | undefined;
  notify(event: WatchEvent): void;
  seen?: { version: string; at: number; listing: string };
}

function compareListing(state: LiveState, watcher: Watcher): void {
  const { seen } = watcher;
  const at = Date.now();
  if (seen?.version === state.version && at - seen.at < RELIST_INTERVAL) return;
  const listing = hash("sha256", JSON.stringify(listTools(state, watcher.identity, watcher.connector, at)));
  watcher.seen = { version: state.version, at, listing };
  if (seen && seen.listing !== listing) watcher.notify("list-changed");
}

/**
 * Tells listening clients when their tool list changes or their token stops being valid. One timer serves all
 * of them, and runs only while some client is listening.
 */
export function createListingWatch({ control, authenticator, viewOf, log }: BrokerServices): Broker["watch"] {
  const watchers = new Set<Watcher>();
  let timer: NodeJS.Timeout | undefined;
  const logFailure = (error: unknown): void => log.debug({ error }, "Could not look for changed listings.");

  async function poll(): Promise<void> {
    const state = await control.states.current();
    await Promise.all(
      [...watchers].map(async (watcher) => {
        if (await authenticator.confirm(watcher.identity))
          compareListing(await viewOf(state, watcher.identity), watcher);
        else watcher.notify("unauthorized");
      }),
    );
  }

  function schedule(): void {
    const next = (): Promise<void> => poll().catch(logFailure).finally(schedule);
    timer = watchers.size > 0 ? setTimeout(next, POLL_INTERVAL).unref() : undefined;
  }

  return (identity, connector, notify) => {
    const watcher: Watcher = { identity, connector, notify };
    watchers.add(watcher);
    Promise.resolve(control.states.cached())
      .then((state) => viewOf(state, identity))
      .then((state) => compareListing(state, watcher), logFailure);
    if (timer === undefined) schedule();
    return () => void watchers.delete(watcher);
  };
}
