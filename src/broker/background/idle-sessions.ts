import { openEndpoint } from "../../control/connectors/endpoints.ts";
import { lineageOf } from "../../control/state/connection.ts";
import type { State } from "../../control/state/states.ts";
import { memoize } from "../../core/memoize.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { Destination } from "../../io/mcp/sessions.ts";
import { endedAmong } from "../../io/postgres/tables/runs.ts";
import { RUN_SESSION_PREFIX } from "../admission/credential.ts";
import type { BrokerServices } from "../types.ts";

const POLL_INTERVAL = 1_000;

/**
 * The ids of the credential versions that a Connector's sessions may use. That is more than the active one,
 * since a run keeps the version that it froze.
 */
const usableVersionIds = memoize((state: State) =>
  memoize(({ manifest }: ConnectorPolicy): Set<string | undefined> => {
    if (manifest.spec.auth.type === "none") return new Set([undefined]);
    return new Set(lineageOf(manifest, state.revisions).revisions.map(({ id }) => id));
  }),
);

/**
 * Whether a session must be dropped: its Connector is gone, moved, disabled or held, or its credential version
 * is held or no longer usable.
 */
function isDisallowed(state: State, { connector: name, url, revision }: Destination): boolean {
  const connector = state.policy.connectors.get(name);
  if (connector?.manifest.spec.url !== url) return true;
  const { open, active } = state.connection(connector);
  if (!open || active === undefined || !usableVersionIds(state)(connector).has(revision?.id)) return true;
  return revision !== undefined && state.holds.has(holdTarget.credential(name, revision.label));
}

/** Keeps an OAuth token fresh, because a server drops a session whose pings are answered with an expired token. */
async function renewToken({ control }: BrokerServices, state: State, name: string): Promise<void> {
  const connector = state.policy.connectors.get(name);
  const active = connector?.manifest.spec.auth.type === "oauth2" && state.connection(connector).active;
  if (
    active &&
    !isDisallowed(state, { connector: name, url: connector.manifest.spec.url, revision: active.revision })
  )
    await openEndpoint(control, connector.manifest, active);
}

async function reapOnce(services: BrokerServices): Promise<void> {
  const { control, upstreams } = services;
  const state = await control.states.current();
  upstreams.abandon((destination) => isDisallowed(state, destination));
  const runs = [...upstreams.owners()].flatMap((owner) =>
    owner.startsWith(RUN_SESSION_PREFIX) ? owner.slice(RUN_SESSION_PREFIX.length) : [],
  );
  const ended = runs.length === 0 ? [] : await endedAmong(control.db, runs);
  upstreams.dismiss(new Set(ended.map((id) => RUN_SESSION_PREFIX + id)));
  await Promise.allSettled(
    [...upstreams.connectorsInSession()].map((name) => renewToken(services, state, name)),
  );
}

/**
 * Ends the upstream sessions that should no longer exist. An idle session still uses the credential to
 * reconnect and to answer pings, and may keep a browser open on the server, so a broker must notice a hold or
 * the end of a run even while nobody calls. Returns a function that stops the timer and makes one last pass.
 */
export function reapIdleSessions(services: BrokerServices): () => Promise<void> {
  const reap = (): Promise<void> =>
    reapOnce(services).catch((error) => services.log.debug({ error }, "Could not look for sessions to end."));
  const timer = setInterval(reap, POLL_INTERVAL).unref();
  return () => {
    clearInterval(timer);
    return reap();
  };
}
