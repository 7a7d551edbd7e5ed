// Builds a broker from its parts, and starts its background tasks. The life of a call is in call.ts.
import { batched } from "../concurrency/batch.ts";
import { runInSlices } from "../concurrency/time-slices.ts";
import { createConnectionEndpoints } from "../control/connections/endpoints.ts";
import { type Actor, quotaAccountOf } from "../control/identity/actor.ts";
import { createRunViews } from "../control/runs/view.ts";
import type { VisibleTool } from "../core/policy/list.ts";
import { createListingCache } from "../core/policy/listing-cache.ts";
import { searchTools } from "../core/policy/search.ts";
import { readApprovedRequests } from "../io/postgres/tables/access-requests.ts";
import { createCatalogFreshness } from "./admission/catalog-freshness.ts";
import { createJournal } from "./admission/journal.ts";
import { createCredentialUsage } from "./background/credential-usage.ts";
import { reapIdleSessions } from "./background/idle-sessions.ts";
import { refreshOnListChanged } from "./background/list-changed.ts";
import { createListingWatch } from "./background/listing-watch.ts";
import { callTool } from "./call.ts";
import { createCapacity } from "./limits/capacity.ts";
import { createRefusalQuota } from "./limits/refusal-quota.ts";
import { createOutageLog } from "./outage-log.ts";
import type { Broker, BrokerDeps, BrokerServices } from "./types.ts";

export interface RunningBroker extends Broker {
  /** Refuses new calls, and resolves once the calls in flight have their outcomes recorded. */
  drain(): Promise<void>;
  /** Whether the database would record a call now. */
  canRecord(): Promise<boolean>;
}

export async function createBroker(deps: BrokerDeps): Promise<RunningBroker> {
  const { control, authenticator, log, metrics } = deps;
  // Rebuilding what a run froze can take long, so it gets only one of the reserved connections.
  const viewOf = createRunViews(control.callDb.limitedTo(1), control.states);
  const outageLog = createOutageLog(log);
  const services: BrokerServices = {
    ...deps,
    upstreams: await control.upstreams(),
    connections: createConnectionEndpoints(control),
    approvedRequests: batched((holders) => readApprovedRequests(control.callDb, holders)),
    viewOf,
    journal: createJournal(control, outageLog, log),
    outageLog,
    freshness: createCatalogFreshness(control, viewOf),
    capacity: createCapacity(control.settings),
    refusalQuota: createRefusalQuota(control.db, log, metrics),
    credentialUsage: createCredentialUsage(control.db, log),
  };
  const { journal, capacity, refusalQuota, credentialUsage } = services;
  const stopReaping = reapIdleSessions(services);
  const stopRefreshing = refreshOnListChanged(services);
  const listings = createListingCache();

  async function visibleTools(caller: Actor, connector: string | undefined): Promise<VisibleTool[]> {
    const view = await viewOf(await control.states.current(), caller);
    return runInSlices(quotaAccountOf(caller), listings.tools(view, { caller, connector, at: Date.now() }));
  }

  return {
    identify: authenticator.identify,
    confirm: authenticator.confirm,
    listTools: async (identity, connector) =>
      (await visibleTools(identity, connector)).map(({ definition }) => definition),
    async definitionOf(connector, name) {
      const { policy } = await control.states.cached();
      const tools = connector === undefined ? policy.byExposedName : policy.connectors.get(connector)?.tools;
      return tools?.get(name)?.reviewed.definition;
    },
    searchTools: async (identity, connector, query) =>
      runInSlices(quotaAccountOf(identity), searchTools(await visibleTools(identity, connector), query)),
    callTool: (call) => callTool(services, call),
    logOutage: outageLog.requestRefused,
    watch: createListingWatch(services, listings),
    canRecord: journal.canRecord,
    async drain() {
      await capacity.drain();
      stopRefreshing();
      await journal.close();
      await Promise.all([
        refusalQuota.close(),
        credentialUsage.close(),
        authenticator.flush(),
        stopReaping(),
      ]);
    },
  };
}
