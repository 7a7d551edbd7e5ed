import { LRUCache } from "lru-cache";
import { discoverTarget } from "../../control/connectors/discover.ts";
import { catalogMaxAge, type DiscoveryJob, mayContact } from "../../control/connectors/schedule.ts";
import type { Control } from "../../control/control.ts";
import type { Actor } from "../../control/identity/actor.ts";
import type { RunViews } from "../../control/runs/view.ts";
import type { Connection } from "../../control/state/connection.ts";
import type { LiveState } from "../../control/state/live.ts";
import type { Problem } from "../../core/status/format.ts";

/** Keeps calls from going to a server whose tool list has not been checked recently enough. */
export interface CatalogFreshness {
  /**
   * Whether the last check is older than the Connector allows, or older than a change that the server
   * announced before the call arrived. `calledAt` is by `performance.now()`.
   */
  isStale(state: LiveState, connection: Connection, calledAt: number): boolean;
  /**
   * Runs a discovery, or joins the one under way. Ask `isStale` again afterwards: a discovery that was joined
   * may have begun too early for this call.
   */
  recheck(connection: Connection, caller: Actor, calledAt: number): Promise<Problem | undefined>;
  /** Like `recheck`, but for no caller: makes sure that the live catalog has been checked since `announcedAt`. */
  refresh(connector: string, announcedAt: number, signal: AbortSignal): Promise<Problem | undefined>;
}

export function createCatalogFreshness(control: Control, viewOf: RunViews): CatalogFreshness {
  // This broker's own checks, by endpoint and not by Connector: a run that froze an older credential version
  // sees a catalog of its own.
  const ownChecks = new LRUCache<string, { request: string; at: number }>({ max: 10_000 });
  const running = new Map<string, Promise<Problem | undefined>>();
  const stored = new WeakMap<Connection, { maxAge: number; at: number }>();

  /** The last check that the database records, converted to this process's clock. */
  function storedCheck(state: LiveState, connection: Connection): { maxAge: number; at: number } {
    const lastDiscovery = connection.active?.lastDiscovery;
    const checkedAt =
      lastDiscovery?.answered === connection.discoveryRequest ? lastDiscovery.checkedAt : null;
    const runDiscovery = {
      maxAge: catalogMaxAge(connection),
      at: checkedAt ? performance.now() - state.age(checkedAt) : -Infinity,
    };
    stored.set(connection, runDiscovery);
    return runDiscovery;
  }

  function isStale(state: LiveState, connection: Connection, calledAt: number): boolean {
    const { connector, open, active, discoveryRequest: request } = connection;
    if (!open || active === undefined) return false;
    const { maxAge, at } = stored.get(connection) ?? storedCheck(state, connection);
    const own = ownChecks.get(active.endpointDigest);
    if ((own?.request === request ? Math.max(own.at, at) : at) < calledAt - maxAge) return true;

    const announcedAt = control.announcedChanges.get(connector.name);
    if (announcedAt === undefined) return false;
    // Only this process's clock can say that a check came after an announcement, so a stored check does not count.
    if (own === undefined) return true;
    // A check that began after the call arrived is enough, however often the server has announced since.
    return own.at < Math.min(announcedAt, calledAt);
  }

  function staleDiscovery(state: LiveState, name: string, calledAt: number): DiscoveryJob | undefined {
    const connector = state.policy.connectors.get(name);
    const connection = connector && state.connection(connector);
    const target = connection?.active;
    const job = target && { connection, target };
    return job && mayContact(state, job) && isStale(state, job.connection, calledAt) ? job : undefined;
  }

  async function runDiscovery(
    stale: DiscoveryJob | undefined,
    signal?: AbortSignal,
  ): Promise<Problem | undefined> {
    if (stale === undefined) return undefined;
    const { connection, target } = stale;
    const at = performance.now();
    const problem = await discoverTarget(control, connection, target, signal);
    if (problem) return problem;
    await control.states.current();
    ownChecks.set(target.endpointDigest, { request: connection.discoveryRequest, at });
    return undefined;
  }

  function joinOrStart(
    endpoint: string,
    begin: () => Promise<Problem | undefined>,
  ): Promise<Problem | undefined> {
    const shared = running.get(endpoint) ?? begin().finally(() => running.delete(endpoint));
    running.set(endpoint, shared);
    return shared;
  }

  return {
    isStale,
    recheck: ({ connector, active }, caller, calledAt) =>
      joinOrStart(active?.endpointDigest ?? "", async () => {
        // Another process may have just checked this Connector, or it may have been disabled or held.
        const state = await viewOf(await control.states.fresh(), caller);
        return runDiscovery(staleDiscovery(state, connector.name, calledAt));
      }),
    async refresh(name, announcedAt, signal) {
      // A discovery that is already under way may have begun before the announcement. The next one cannot have,
      // so two rounds are enough.
      for (let round = 0; round < 2; round++) {
        const stale = staleDiscovery(await control.states.fresh(), name, announcedAt);
        if (stale === undefined) break;
        const isJoined = running.has(stale.target.endpointDigest);
        const problem = await joinOrStart(stale.target.endpointDigest, () => runDiscovery(stale, signal));
        if (!isJoined) return problem;
      }
      return undefined;
    },
  };
}
