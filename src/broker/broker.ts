import type { Control } from "../control/control.ts";
import type { Actor } from "../control/identity/actor.ts";
import { createAuthenticator } from "../control/identity/authenticate.ts";
import { createViews } from "../control/runs/view.ts";
import type { State } from "../control/state/states.ts";
import { listedFor, listTools } from "../core/policy/list.ts";
import { searchListed } from "../core/policy/search.ts";
import type { Log } from "../io/log.ts";
import type { Metrics } from "../io/metrics.ts";
import { createFreshness } from "./admission/freshness.ts";
import { createJournal } from "./admission/journal.ts";
import { createUses } from "./background/credential-uses.ts";
import { tendSessions } from "./background/idle-sessions.ts";
import { heedAnnouncements } from "./background/list-changed.ts";
import { createWatch } from "./background/watch.ts";
import { callTool } from "./call.ts";
import type { Broker } from "./contract.ts";
import { createCapacity } from "./limits/capacity.ts";
import { createRefusalQuota } from "./limits/refusal-quota.ts";
import type { Services } from "./services.ts";

export interface RunningBroker extends Broker {
  /** Refuses new calls, and resolves when those in flight have their outcomes. */
  drain(): Promise<void>;
}

export async function createBroker(control: Control, log: Log, metrics: Metrics): Promise<RunningBroker> {
  const viewOf = createViews(control.db, control.states);
  const services: Services = {
    control,
    log,
    metrics,
    upstreams: await control.upstreams(),
    authenticator: createAuthenticator(control, log),
    viewOf,
    journal: createJournal(control.db, log),
    freshness: createFreshness(control, viewOf),
    capacity: createCapacity(control.settings),
    refusalQuota: createRefusalQuota(control.db, log, metrics),
    uses: createUses(control.db, log),
  };
  const { authenticator, journal, capacity, refusalQuota } = services;
  const stopTending = tendSessions(services);
  const stopHeeding = heedAnnouncements(services);
  const seenBy = async (identity: Actor): Promise<State> => viewOf(await control.states.current(), identity);

  return {
    identify: authenticator.identify,
    confirm: authenticator.confirm,
    listTools: async (identity, connector) =>
      listTools(await seenBy(identity), identity, connector, Date.now()),
    async definitionOf(connector, name) {
      const { policy } = await control.states.cached();
      const tools = connector === undefined ? policy.byExposedName : policy.connectors.get(connector)?.tools;
      return tools?.get(name)?.reviewed.definition;
    },
    searchTools: async (identity, connector, query) =>
      searchListed(listedFor(await seenBy(identity), identity, connector, Date.now()), query),
    callTool: (call) => callTool(services, call),
    watch: createWatch(services),
    async drain() {
      await capacity.drain();
      stopHeeding();
      await journal.close();
      await Promise.all([refusalQuota.close(), services.uses.close(), stopTending()]);
    },
  };
}
