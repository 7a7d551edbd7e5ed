// Live state as one run sees it: with the manifests, tool digests and credential revisions that it froze.

import { type Standing, standingsOf } from "../../core/catalog/observation.ts";
import { digestOf } from "../../core/digest.ts";
import { memoize } from "../../core/memoize.ts";
import type { ConnectorPolicy, Policy, ToolPolicy } from "../../core/policy/snapshot.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import type { Actor, Run } from "../identity/actor.ts";
import { type Connection, connectionOf, lineageOf } from "../state/connection.ts";
import type { State, States } from "../state/states.ts";
import { strictConnection } from "../state/strict.ts";
import { createFreezes } from "./freezes.ts";

/** Gives `state` as an actor sees it, or a newer state if the actor's run is newer. */
export type ViewOf = (state: State, actor: Actor) => State | Promise<State>;

/** A call goes to one place, so the two generations can both allow it only if they agree on where. */
const destinationOf = memoize(({ manifest: { spec } }: ConnectorPolicy) =>
  digestOf([spec.url, spec.transport, spec.headers, spec.auth.type]),
);

/**
 * The revision that was in use when a run froze, or the one that its Review was about to bring in. A secret
 * that has since followed under the same label takes over for everyone.
 */
export function frozenRevision(
  state: Pick<State, "revisions">,
  live: ConnectorPolicy,
  frozen: ConnectorPolicy,
  frozenAt: string,
): Revision | undefined {
  const used = lineageOf(live.manifest, state.revisions).revisions.filter(({ activatedAt }) => activatedAt);
  const named = frozen.review?.manifest.spec.credentialRevision;
  const own = new Set(lineageOf(frozen.manifest, state.revisions).revisions);
  const kept = used.findLast(
    (one) => own.has(one) && (one.label === named || (one.activatedAt ?? "") <= frozenAt),
  );
  return kept && used.findLast(({ label }) => label === kept.label);
}

/** Shared by all runs, since sessions and checks are cached by connection. */
const olderConnections = memoize((_live: Connection) => new Map<Revision | undefined, Connection>());
const frozenStandings = memoize((_used: Connection) => new Map<ConnectorPolicy, Map<string, Standing>>());

function connectionFor(state: State, live: ConnectorPolicy, frozen: ConnectorPolicy, run: Run): Connection {
  const connection = state.connection(live);
  if (connection.active?.revision === undefined) return connection;
  const revision = frozenRevision(state, live, frozen, run.freeze.at);
  if (revision === connection.active.revision) return connection;
  const revisions = state.revisions.filter(({ seq }) => seq <= (revision?.seq ?? 0));
  const older =
    olderConnections(connection).get(revision) ??
    strictConnection(connectionOf(live, { ...state, revisions }), state.strict);
  olderConnections(connection).set(revision, older);
  return older;
}

function frozenStanding(connection: Connection, { connector, name }: ToolPolicy): Standing {
  if (connector.review === undefined || destinationOf(connector) !== destinationOf(connection.connector)) {
    return "quarantined";
  }
  const observation = connection.active?.sighting?.observation ?? undefined;
  const known = frozenStandings(connection);
  const standings = known.get(connector) ?? standingsOf(connector.review.manifest, observation);
  known.set(connector, standings);
  const standing = standings.get(name) ?? "unverified";
  return standing === "unverified" && observation ? "quarantined" : standing;
}

function viewOf(state: State, frozen: Policy, run: Run): State {
  const connection = memoize((connector: ConnectorPolicy): Connection => {
    const live = state.policy.connectors.get(connector.name) ?? connector;
    const then = frozen.connectors.get(connector.name);
    return then ? connectionFor(state, live, then, run) : state.connection(live);
  });
  return {
    ...state,
    frozen,
    connection,
    standing(tool) {
      const used = connection(tool.connector);
      if (tool.connector !== used.connector) return frozenStanding(used, tool);
      return used.standings.get(tool.name) ?? "unverified";
    },
    credentialRevision: (connector) => connection(connector).active?.revision?.label,
  };
}

export function createViews(db: Queryable, states: States): ViewOf {
  const frozenPolicy = createFreezes(db);
  const views = memoize((_state: State) => new WeakMap<Run, State>());

  async function load(known: State, run: Run): Promise<State> {
    const state = known.head.seq < run.freeze.seq ? await states.current() : known;
    const view = viewOf(state, await frozenPolicy(state, run), run);
    views(state).set(run, view);
    return view;
  }

  return (state, { run }) => (run === undefined ? state : (views(state).get(run) ?? load(state, run)));
}
