import { discoverTarget } from "../src/control/connectors/discover.ts";
import { createDiscoveryQueue } from "../src/control/connectors/discovery-queue.ts";
import { contactableTargets, type DiscoveryJob, isDiscoveryDue } from "../src/control/connectors/schedule.ts";
import type { Control } from "../src/control/control.ts";
import type { Log } from "../src/io/log.ts";
import type { Loop } from "./loop.ts";

interface DiscoveryDeps {
  control: Control;
  log: Log;
  /** A discovery has succeeded: a tool may have changed. */
  onDiscovered(): void;
  /** A stored catalog is new, whichever process discovered it. */
  onCatalogChange(): void;
  onIdle(): void;
}

/** A pass queues the discoveries that are due and does not wait for them, so that a slow server delays no other. */
export function discoveryLoop({
  control,
  log,
  onDiscovered,
  onCatalogChange,
  onIdle,
}: DiscoveryDeps): Loop<"discovery"> {
  const enqueue = createDiscoveryQueue(control);
  const pending = new Map<string, Promise<void>>();
  const lastProblems = new Map<string, string | undefined>();
  let catalogVersions = "";

  async function discover({ connection, target }: DiscoveryJob, signal: AbortSignal): Promise<void> {
    const connector = connection.connector.name;
    const problem = await discoverTarget(control, connection, target, signal);
    if (signal.aborted) return;
    if (problem === undefined) log.info({ connector }, "Discovered a connector's tools.");
    else if (problem.message !== lastProblems.get(connector))
      log.warn({ connector, problem }, "A discovery failed.");
    lastProblems.set(connector, problem?.message);
    if (problem === undefined) onDiscovered();
  }

  return {
    name: "discovery",
    async pass(signal) {
      // Read before the state is loaded. Otherwise a discovery that ended during the load would look due again.
      const busy = new Set(pending.keys());
      const state = await control.states.fresh();
      const versions = [...state.discoveryRecords.values()]
        .map(({ version }) => version)
        .sort()
        .join();
      if (versions !== catalogVersions) onCatalogChange();
      catalogVersions = versions;
      for (const job of contactableTargets(state)) {
        const { endpointDigest } = job.target;
        if (busy.has(endpointDigest) || !isDiscoveryDue(state, job)) continue;
        const ended = enqueue(job, async (current, stateNow) => {
          // Another process may have discovered it while it waited.
          if (!signal.aborted && isDiscoveryDue(stateNow, current)) await discover(current, signal);
        })
          .catch((error) => log.error({ error }, "A discovery could not be recorded."))
          .finally(() => pending.delete(endpointDigest));
        pending.set(endpointDigest, ended);
      }
      if (pending.size === 0) onIdle();
    },
    close: async () => void (await Promise.all(pending.values())),
  };
}
