// What `toolgrant status` reports about stored credentials.

import { usesLogin } from "../../core/manifest/secret.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { ConnectorStatus, Problem } from "../../core/status/format.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import { readUses } from "../../io/postgres/tables/credentials.ts";
import { readTokens } from "../../io/postgres/tables/oauth-tokens.ts";
import { readLiveRuns } from "../../io/postgres/tables/runs.ts";
import { asProblem } from "../problem.ts";
import { createFreezes } from "../runs/freezes.ts";
import { frozenRevision } from "../runs/view.ts";
import type { Connection } from "../state/connection.ts";
import type { State } from "../state/states.ts";
import { loginId, loginProblem } from "./oauth/stored.ts";

export interface CredentialStatus {
  revisions: ConnectorStatus["revisions"];
  /** Why there is no OAuth token for the active credential version, or else for the candidate. */
  problem: Problem | undefined;
}

/**
 * How many live runs use each credential version. A run counts for each Connector on which its Project has a Grant,
 * whether or not it has made a call yet.
 */
async function countRuns(db: Queryable, state: State): Promise<Map<Revision, number>> {
  const counts = new Map<Revision, number>();
  if (state.revisions.length === 0) return counts;
  const frozenPolicy = createFreezes(db);
  for (const { project, ...freeze } of await readLiveRuns(db, state.head.seq)) {
    for (const frozen of (await frozenPolicy(state, { project, freeze })).connectors.values()) {
      const live = state.policy.connectors.get(frozen.name);
      const revision = live && frozenRevision(state, live, frozen, freeze.at);
      if (revision) counts.set(revision, (counts.get(revision) ?? 0) + 1);
    }
  }
  return counts;
}

export async function credentialStatuses(
  db: Queryable,
  state: State,
): Promise<(connection: Connection) => CredentialStatus> {
  const runs = await countRuns(db, state);
  const uses = await readUses(db);
  const tokens = new Map((await readTokens(db)).map((row) => [row.id, row]));

  function tokenProblem({ connector }: Connection, revision: Revision | undefined): Problem | undefined {
    if (revision === undefined) return undefined;
    if (!usesLogin(connector.manifest.spec.auth)) return tokens.get(revision.id)?.problem ?? undefined;
    const row = tokens.get(loginId(revision));
    const found = loginProblem(connector.name, row) ?? row?.problem;
    return found ? asProblem(found) : undefined;
  }

  return (connection) => {
    const { name } = connection.connector;
    const [active, candidate] = [connection.active?.revision, connection.candidate?.revision];
    const own = state.revisions.filter(({ connector, retiredAt }) => connector === name && !retiredAt);
    return {
      revisions: own.map((revision) => ({
        label: revision.label,
        state: revision === active ? "active" : revision === candidate ? "waiting" : "replaced",
        held: state.holds.has(holdTarget.credential(name, revision.label)),
        createdAt: revision.createdAt,
        lastUsedAt: uses.get(revision.id) ?? null,
        activeRuns: runs.get(revision) ?? 0,
      })),
      problem: tokenProblem(connection, active) ?? tokenProblem(connection, candidate),
    };
  };
}
