// Which servers may be contacted, and when each is due for a discovery.

import { holdTarget } from "../../core/policy/holds.ts";
import { parseDuration } from "../../core/text/duration.ts";
import type { Connection, ConnectionTarget } from "../state/connection.ts";
import { type LiveState, listConnections } from "../state/live.ts";

const MAX_RETRY_DELAY = 5 * 60_000;
/**
 * A quarantined tool is not listed, so no call would ever reveal that it has changed back. Its server is polled
 * instead, but no more often than this.
 */
const MIN_QUARANTINE_CHECK_INTERVAL = 10_000;

export interface DiscoveryJob {
  connection: Connection;
  target: ConnectionTarget;
}

/** False if the Connector is disabled or held, or if this credential version is held. */
export function mayContact(state: LiveState, { connection, target: { version } }: DiscoveryJob): boolean {
  const held = version && state.holds.has(holdTarget.credential(connection.connector.name, version.label));
  return connection.open && !held;
}

/** The active and candidate targets of all Connectors that may be contacted now. */
export function contactableTargets(state: LiveState): DiscoveryJob[] {
  return listConnections(state)
    .flatMap((connection) =>
      [connection.active, connection.candidate].flatMap((target) => (target ? [{ connection, target }] : [])),
    )
    .filter((discovery) => mayContact(state, discovery));
}

export function catalogMaxAge({ connector }: Connection): number {
  return parseDuration(connector.manifest.spec.discovery.maxAge) ?? 0;
}

/** The manifests ask for a discovery that has not succeeded yet, or the last one failed. */
export function needsDiscovery({ connection, target: { lastDiscovery } }: DiscoveryJob): boolean {
  return lastDiscovery?.answered !== connection.discoveryRequest || lastDiscovery.failures > 0;
}

/**
 * Whether to discover now: the manifests ask for it, a failure's backoff has passed, or a periodic check is due.
 * A last attempt that lies in the future is infinitely old, which makes any target due.
 */
export function isDiscoveryDue(
  state: LiveState,
  { connection, target: { lastDiscovery } }: DiscoveryJob,
): boolean {
  if (lastDiscovery?.attempted !== connection.discoveryRequest) return true;
  const age = state.age(lastDiscovery.attemptedAt);
  if (lastDiscovery.failures > 0)
    return age >= Math.min(1_000 * 2 ** lastDiscovery.failures, MAX_RETRY_DELAY);
  const every = parseDuration(connection.connector.manifest.spec.discovery.every ?? "") ?? Infinity;
  const quarantined = (lastDiscovery.observation?.quarantines.length ?? 0) > 0;
  return (
    age >=
    Math.min(
      every,
      quarantined ? Math.max(catalogMaxAge(connection), MIN_QUARANTINE_CHECK_INTERVAL) : Infinity,
    )
  );
}

/**
 * The endpoints whose discovery records must be kept. That includes disabled and held Connectors, so that a
 * quarantine is still there when they come back.
 */
export function endpointsInUse(state: LiveState): string[] {
  return listConnections(state).flatMap(({ active, candidate }) =>
    [active, candidate].flatMap((target) => target?.endpointDigest ?? []),
  );
}
