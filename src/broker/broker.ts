// Builds a broker from its parts, and starts its background tasks. The life of a call is in call.ts.
import type { Actor } from "../control/identity/actor.ts";
import { createRunViews } from "../control/runs/view.ts";
import type { LiveState } from "../control/state/live.ts";
import { listTools, visibleTools } from "../core/policy/list.ts";
import { searchTools } from "../core/policy/search.ts";
import { createCatalogFreshness } from "./admission/catalog-freshness.ts";
import { createJournal } from "./admission/journal.ts";
import { createCredentialUsage } from "./background/credential-usage.ts";
import { reapIdleSessions } from "./background/idle-sessions.ts";
import { refreshOnListChanged } from "./background/list-changed.ts";
import { createListingWatch } from "./background/listing-watch.ts";
import { callTool } from "./call.ts";
import { createCapacity } from "./limits/capacity.ts";
import { createRefusalQuota } from "./limits/refusal-quota.ts";
import type { Broker, BrokerDeps, BrokerServices } from "./types.ts";

export interface RunningBroker extends Broker {
  /** Refuses new calls, and resolves once the calls in flight have their outcomes recorded. */
  drain(): Promise<void>;
  /** Whether the database would record a call now. */
  canRecord(): Promise<boolean>;
}

export async function createBroker(deps: BrokerDeps): Promise<RunningBroker> {
  const { control, authenticator, log, metrics } = deps;
  const viewOf = createRunViews(control.callDb, control.states);
  const services: BrokerServices = {
    ...deps,
    upstreams: await control.upstreams(),
    viewOf,
    journal: createJournal(control, log),
    freshness: createCatalogFreshness(control, viewOf),
    capacity: createCapacity(control.settings),
    refusalQuota: createRefusalQuota(control.db, log, metrics),
    credentialUsage: createCredentialUsage(control.db, log),
  };
  const { journal, capacity, refusalQuota, credentialUsage } = services;
  const stopReaping = reapIdleSessions(services);
  const stopRefreshing = refreshOnListChanged(services);
  const currentView = async (identity: Actor): Promise<LiveState> =>
    viewOf(await control.states.current(), identity);

  return {
    identify: authenticator.identify,
    confirm: authenticator.confirm,
    listTools: async (identity, connector) =>
      listTools(await currentView(identity), identity, connector, Date.now()),
    async definitionOf(connector, name) {
      const { policy } = await control.states.cached();
      const tools = connector === undefined ? policy.byExposedName : policy.connectors.get(connector)?.tools;
      return tools?.get(name)?.reviewed.definition;
    },
    searchTools: async (identity, connector, query) =>
      searchTools(visibleTools(await currentView(identity), identity, connector, Date.now()), query),
    callTool: (call) => callTool(services, call),
    watch: createListingWatch(services),
    canRecord: journal.canRecord,
    async drain() {
      await capacity.drain();
      stopRefreshing();
      await journal.close();
      await Promise.all([refusalQuota.close(), credentialUsage.close(), stopReaping()]);
    },
  };
}
