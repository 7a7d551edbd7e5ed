import { upstreamDrift } from "../../core/plan/drift.ts";
import type { DriftEntry, DriftReport } from "../../core/plan/drift-format.ts";
import type { CredentialProblem, Problem } from "../../core/status/format.ts";
import { formatDuration, parseDuration } from "../../core/text/duration.ts";
import { shortRevision } from "../../core/text/format.ts";
import { readCredentialFindings } from "../../io/postgres/tables/credentials.ts";
import type { Head } from "../../io/postgres/tables/head.ts";
import { readSyncReport } from "../../io/postgres/tables/sync.ts";
import type { Control } from "../control.ts";
import { compareSecret } from "../credentials/check.ts";
import type { Connection } from "../state/connection.ts";
import { type LiveState, listConnections } from "../state/live.ts";
import { databaseDrift } from "./heal.ts";

/**
 * How long past its `discovery.every` a catalog still counts as checked. An idle server is not polled, so an old
 * catalog is no evidence that the server has not changed.
 */
const CATALOG_GRACE_PERIOD = 3_600_000;

type DriftPart = Pick<DriftReport, "drift" | "unchecked">;

function refusedRevision({ refusal, attemptedRevision }: Head): DriftEntry[] {
  if (refusal === null) return [];
  const name = shortRevision(attemptedRevision ?? "");
  return [{ type: "git", kind: "Revision", name, summary: `was not applied. ${refusal.message}` }];
}

async function unappliedDrift(control: Control, { owner }: Head): Promise<DriftEntry[]> {
  const { unapplied, controllerAlive } = await readSyncReport(control.db);
  return (controllerAlive || owner !== null ? unapplied : []).map(({ code, name, message }) => ({
    type: "git",
    kind: code === "stale_pin" ? "Grant" : "Folder",
    name,
    summary: `was not applied whole. ${message}`,
  }));
}

/**
 * Compares each secret at its source with the stored one. If this process cannot read a secret, it uses the finding
 * that the last credential check recorded.
 */
async function credentialDrift(control: Control, state: LiveState, open: Connection[]): Promise<DriftPart> {
  const recorded = await readCredentialFindings(control.db);
  const part: DriftPart = { drift: [], unchecked: [] };
  for (const { connector } of open) {
    const { name, manifest } = connector;
    const here = (await compareSecret(control, manifest, state.credentialVersions, undefined)).finding;
    const finding: CredentialProblem | undefined =
      here?.code === "secret_unavailable" ? recorded.get(name) : here;
    if (finding?.code === "secret_unavailable") {
      part.unchecked.push({ type: "credential", name, reason: finding.message });
    } else if (finding) {
      const summary = `does not use the secret at its source. ${finding.message} ${finding.hint}`;
      part.drift.push({ type: "credential", kind: "Connector", name, summary });
    }
  }
  return part;
}

/** Why the stored catalog cannot be relied on, if it cannot. */
function whyUnchecked(state: LiveState, { connector, active, candidate }: Connection): string | undefined {
  const lastDiscovery = (active ?? candidate)?.lastDiscovery;
  if (lastDiscovery?.problem) return lastDiscovery.problem.message;
  if (!lastDiscovery?.checkedAt) return "It has not been discovered yet.";
  const age = state.age(lastDiscovery.checkedAt);
  if (age === Infinity)
    return "The database's clock has gone back since it was discovered. Discover it again.";
  const every = parseDuration(connector.manifest.spec.discovery.every ?? "") ?? 0;
  if (age < every + CATALOG_GRACE_PERIOD) return undefined;
  return `It was last discovered ${formatDuration(age)} ago. Discover it again, or set discovery.every.`;
}

function uncheckedUpstreams(
  state: LiveState,
  open: Connection[],
  problems: ReadonlyMap<string, Problem>,
): DriftReport["unchecked"] {
  return open.flatMap((connection) => {
    const { name, review } = connection.connector;
    const reason = problems.get(name)?.message ?? whyUnchecked(state, connection);
    return review && reason ? [{ type: "upstream" as const, name, reason }] : [];
  });
}

/**
 * All the drift that can be found without a work tree. `problems` are those of the discoveries that were just
 * tried, by Connector name.
 */
export async function readDrift(
  control: Control,
  problems: ReadonlyMap<string, Problem> = new Map(),
): Promise<DriftReport> {
  const state = await control.states.fresh();
  const connections = listConnections(state);
  const open = connections.filter((connection) => connection.open);
  const observations = new Map(
    connections.map(({ connector, active, candidate }) => [
      connector.name,
      (active ?? candidate)?.lastDiscovery?.observation,
    ]),
  );
  const upstream = upstreamDrift(state.policy, (name) => observations.get(name) ?? undefined);
  const credential = await credentialDrift(control, state, open);
  return {
    formatVersion: 1,
    drift: [
      ...refusedRevision(state.head),
      ...(await unappliedDrift(control, state.head)),
      ...(await databaseDrift(control.db, state.head.seq)),
      ...upstream.drift,
      ...credential.drift,
    ],
    newTools: upstream.newTools,
    unchecked: [...uncheckedUpstreams(state, open, problems), ...credential.unchecked],
  };
}
