import { openEndpoint } from "../../control/connectors/endpoints.ts";
import { lineageOf } from "../../control/state/connection.ts";
import type { State } from "../../control/state/states.ts";
import { memoize } from "../../core/memoize.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { Destination } from "../../io/mcp/sessions.ts";
import { endedAmong } from "../../io/postgres/tables/runs.ts";
import type { Services } from "../services.ts";

const POLL = 1_000;
const RUN = "run:";

/** Runs keep sessions on revisions that are no longer the active one. */
const usableRevisions = memoize((state: State) =>
  memoize(({ manifest }: ConnectorPolicy): Set<string | undefined> => {
    if (manifest.spec.auth.type === "none") return new Set([undefined]);
    return new Set(lineageOf(manifest, state.revisions).revisions.map(({ id }) => id));
  }),
);

function isOff(state: State, { connector: name, url, revision }: Destination): boolean {
  const connector = state.policy.connectors.get(name);
  if (connector?.manifest.spec.url !== url) return true;
  const { open, active } = state.connection(connector);
  if (!open || active === undefined || !usableRevisions(state)(connector).has(revision?.id)) return true;
  return revision !== undefined && state.holds.has(holdTarget.credential(name, revision.label));
}

/** A server drops a session whose pings are answered with an expired token. */
async function renewToken({ control }: Services, state: State, name: string): Promise<void> {
  const connector = state.policy.connectors.get(name);
  const active = connector?.manifest.spec.auth.type === "oauth2" && state.connection(connector).active;
  if (
    active &&
    !isOff(state, { connector: name, url: connector.manifest.spec.url, revision: active.revision })
  )
    await openEndpoint(control, connector.manifest, active);
}

async function tend(services: Services): Promise<void> {
  const { control, upstreams } = services;
  const state = await control.states.current();
  upstreams.abandon((destination) => isOff(state, destination));
  const runs = [...upstreams.owners()].flatMap((owner) =>
    owner.startsWith(RUN) ? owner.slice(RUN.length) : [],
  );
  const ended = runs.length === 0 ? [] : await endedAmong(control.db, runs);
  upstreams.dismiss(new Set(ended.map((id) => RUN + id)));
  await Promise.allSettled(
    [...upstreams.connectorsInSession()].map((name) => renewToken(services, state, name)),
  );
}

/**
 * An idle session reconnects and answers pings with the credential, and may hold a browser, so a broker must learn
 * of a hold or the end of a run even while nobody calls. Returns how to stop, which takes one last look.
 */
export function tendSessions(services: Services): () => Promise<void> {
  const look = (): Promise<void> =>
    tend(services).catch((error) => services.log.debug({ error }, "Could not look for sessions to end."));
  const timer = setInterval(look, POLL).unref();
  return () => {
    clearInterval(timer);
    return look();
  };
}
