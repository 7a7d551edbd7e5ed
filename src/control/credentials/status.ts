// What `toolgrant status` reports about stored credentials.

import { usesLogin } from "../../core/manifest/secret.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { ConnectorStatus, Problem } from "../../core/status/format.ts";
import { asProblem } from "../../core/status/problem.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type CredentialVersion, readCredentialUses } from "../../io/postgres/tables/credentials.ts";
import { readTokens } from "../../io/postgres/tables/oauth-tokens.ts";
import { readLiveRuns } from "../../io/postgres/tables/runs.ts";
import { createFrozenPolicyCache } from "../runs/frozen-policy.ts";
import { frozenCredentialVersion } from "../runs/view.ts";
import type { Connection } from "../state/connection.ts";
import type { LiveState } from "../state/live.ts";
import { loginId, loginProblem } from "./oauth/token-record.ts";

export interface CredentialStatus {
  revisions: ConnectorStatus["revisions"];
  /** Why there is no OAuth token for the active credential version, or else for the candidate. */
  problem: Problem | undefined;
}

/**
 * How many live runs use each credential version. A run counts for each Connector on which its Project has a Grant,
 * whether or not it has made a call yet.
 */
async function countRuns(db: Queryable, state: LiveState): Promise<Map<CredentialVersion, number>> {
  const counts = new Map<CredentialVersion, number>();
  if (state.credentialVersions.length === 0) return counts;
  const frozenPolicy = createFrozenPolicyCache(db);
  for (const { project, ...freeze } of await readLiveRuns(db, state.head.seq)) {
    for (const frozen of (await frozenPolicy(state, { project, freeze })).connectors.values()) {
      const live = state.policy.connectors.get(frozen.name);
      const version = live && frozenCredentialVersion(state, live, frozen, freeze.at);
      if (version) counts.set(version, (counts.get(version) ?? 0) + 1);
    }
  }
  return counts;
}

/** Returns a function that gives the `problem` of a Connector's `CredentialStatus`. */
export async function readTokenProblems(
  db: Queryable,
): Promise<(connection: Connection) => Problem | undefined> {
  const tokens = new Map((await readTokens(db)).map((row) => [row.id, row]));

  function tokenProblem(
    { connector }: Connection,
    version: CredentialVersion | undefined,
  ): Problem | undefined {
    if (version === undefined) return undefined;
    if (!usesLogin(connector.manifest.spec.auth)) return tokens.get(version.id)?.problem ?? undefined;
    const row = tokens.get(loginId(version));
    const found = loginProblem(connector.name, row) ?? row?.problem;
    return found ? asProblem(found) : undefined;
  }

  return (connection) =>
    tokenProblem(connection, connection.active?.version) ??
    tokenProblem(connection, connection.candidate?.version);
}

export async function credentialStatuses(
  db: Queryable,
  state: LiveState,
): Promise<(connection: Connection) => CredentialStatus> {
  const runs = await countRuns(db, state);
  const uses = await readCredentialUses(db);
  const tokenProblemOf = await readTokenProblems(db);

  return (connection) => {
    const { name } = connection.connector;
    const [active, candidate] = [connection.active?.version, connection.candidate?.version];
    const own = state.credentialVersions.filter(
      ({ connector, retiredAt }) => connector === name && !retiredAt,
    );
    return {
      revisions: own.map((version) => ({
        label: version.label,
        state: version === active ? "active" : version === candidate ? "waiting" : "replaced",
        held: state.holds.has(holdTarget.credential(name, version.label)),
        createdAt: version.createdAt,
        lastUsedAt: uses.get(version.id) ?? null,
        activeRuns: runs.get(version) ?? 0,
      })),
      problem: tokenProblemOf(connection),
    };
  };
}
