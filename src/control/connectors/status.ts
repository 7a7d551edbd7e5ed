// Each Connector's readiness, and the next step that it needs, as `toolgrant status` and `catalog` show them.

import { manifestKey } from "../../core/manifest/manifest.ts";
import { isPerCaller, usesLogin } from "../../core/manifest/secret.ts";
import { missingAuthTypes } from "../../core/manifest/templates/constraints.ts";
import type { ConnectorStatus, CredentialProblem, Problem } from "../../core/status/format.ts";
import { joinWithOr } from "../../core/text/format.ts";
import { countConnections } from "../../io/postgres/tables/caller-connections.ts";
import { readCredentialFindings } from "../../io/postgres/tables/credentials.ts";
import type { Control } from "../control.ts";
import { type CredentialStatus, credentialStatuses } from "../credentials/status.ts";
import type { Connection } from "../state/connection.ts";
import { type LiveState, listConnections } from "../state/live.ts";

type NextStep = Pick<ConnectorStatus, "nextStep" | "advice">;

function connectorState(
  { open, active, candidate, discoveryRequest }: Connection,
  problem: Problem | null,
): ConnectorStatus["state"] {
  if (!open) return "disabled";
  const target = active ?? candidate;
  if (target === undefined) return problem ? "unreachable" : "validating";
  if (problem?.code === "login_required" && !(active && candidate)) return "unreachable";
  if (target.lastDiscovery?.attempted !== discoveryRequest) return "validating";
  return target.lastDiscovery.failures > 0 ? "unreachable" : "connected";
}

function nextStep(connection: Connection, status: Omit<ConnectorStatus, keyof NextStep>): NextStep {
  const { connector, active, candidate } = connection;
  const { name, problem, state } = status;
  const review = connector.review?.manifest;
  const step = (nextStep: NextStep["nextStep"], advice: string | null): NextStep => ({ nextStep, advice });

  const { terms, auth } = connector.manifest.spec;
  if (terms?.unmet) return step("prerequisite", terms.unmet.join(" "));
  const types = missingAuthTypes(connector.manifest);
  if (types && state !== "connected")
    return step(
      "credential",
      `Give it spec.auth, of type ${joinWithOr(types)}: see \`toolgrant connect --help\`.`,
    );
  if (state === "disabled") {
    const held = connector.manifest.spec.enabled;
    return step(
      null,
      held
        ? "It is held. `toolgrant restore` ends a hold."
        : "It is disabled. Enable it (`enabled: true`) to use it.",
    );
  }
  if (!active && !candidate)
    return step("credential", problem?.hint ?? "Run `toolgrant apply` to store its secret.");
  if (state === "validating")
    return step("discovery", "A controller, or `toolgrant apply`, runs the discovery.");
  if (problem) {
    const refused = problem.code === "upstream_refused" && auth.type !== "none";
    const otherAccount =
      refused && usesLogin(auth) ? ` To change the account, run \`toolgrant login ${name}\`.` : "";
    const isCredential = refused || /secret|^(label|login|oauth)_/.test(problem.code);
    return step(isCredential ? "credential" : "discovery", problem.hint + otherAccount);
  }
  if (review === undefined) return step("review", `Run \`toolgrant review ${name}\`.`);
  const label = candidate?.version?.label;
  if (label !== undefined && label !== review.spec.credentialRevision) {
    return step(
      "review",
      `Revision "${label}" takes over once the Review names it: run \`toolgrant review ${name}\`.`,
    );
  }
  const held = status.revisions.find((version) => version.state === "active" && version.held);
  if (held) {
    return step(
      "credential",
      `Revision "${held.label}" is held, so calls are refused. Put a new secret in place and run \`toolgrant connect ${name} --revision LABEL\`.`,
    );
  }
  if (status.quarantined.length > 0) {
    return step("review", `See \`toolgrant drift\`, then run \`toolgrant review ${name} --update-grants\`.`);
  }
  if (status.tools.granted > 0) return step(null, null);
  return step("grant", `Run \`toolgrant grant NAME --review ${review.metadata.name} --tools … --groups …\`.`);
}

/**
 * The problem of a candidate credential version. The message says that it concerns the new secret, or it would read
 * as if calls were failing.
 */
function candidateProblem({ candidate }: Connection): Problem | undefined {
  const problem = candidate?.lastDiscovery?.problem;
  if (!problem) return undefined;
  const message = `The new secret of revision "${candidate.version?.label}" has not taken over. ${problem.message}`;
  return { ...problem, message };
}

export type ConnectorHealth = Pick<ConnectorStatus, "state" | "problem">;

export function connectorHealth(
  connection: Connection,
  finding: CredentialProblem | undefined,
  tokenProblem: Problem | undefined,
): ConnectorHealth {
  const { connector, open, active, candidate } = connection;
  const discoveryProblem = (active ?? candidate)?.lastDiscovery?.problem;
  const found = connector.manifest.spec.auth.type === "none" ? undefined : finding;
  const problem =
    (open && [tokenProblem, discoveryProblem, candidateProblem(connection), found].find(Boolean)) || null;
  return { state: connectorState(connection, problem), problem };
}

export function connectorStatus(
  connection: Connection,
  finding: CredentialProblem | undefined,
  credential: CredentialStatus,
): ConnectorStatus {
  const { connector, active, candidate, toolStatuses } = connection;
  const lastDiscovery = (active ?? candidate)?.lastDiscovery;
  const status = {
    name: connector.name,
    template: connector.manifest.spec.template ?? null,
    url: connector.manifest.spec.url,
    ...connectorHealth(connection, finding, credential.problem),
    credentialRevision: active?.version?.label ?? null,
    revisions: credential.revisions,
    catalogDigest: lastDiscovery?.observation?.catalog.digest ?? null,
    checkedAt: lastDiscovery?.checkedAt ?? null,
    tools: {
      discovered: lastDiscovery?.observation?.catalog.tools.length ?? 0,
      reviewed: connector.tools.size,
      granted: [...connector.tools.values()].filter(({ permits }) => permits.length > 0).length,
    },
    quarantined: [...toolStatuses]
      .filter(([, toolStatus]) => toolStatus === "quarantined")
      .map(([tool]) => tool),
  };
  return { ...status, ...nextStep(connection, status) };
}

export async function connectorStatuses({ db }: Control, state: LiveState): Promise<ConnectorStatus[]> {
  const findings = await readCredentialFindings(db);
  const credentialOf = await credentialStatuses(db, state);
  const linked = await countConnections(db);
  return listConnections(state).map((connection) => {
    const { name, manifest } = connection.connector;
    const status = {
      ...connectorStatus(connection, findings.get(name), credentialOf(connection)),
      ...(isPerCaller(manifest.spec.auth) && { connections: linked.get(name) ?? 0 }),
    };
    const applied = state.objects.get(manifestKey(manifest))?.manifest;
    const isDisabledByStrict =
      applied?.kind === "Connector" && applied.spec.enabled && !manifest.spec.enabled;
    const advice = "It or its Review breaks a rule of TOOLGRANT_STRICT: `toolgrant status` says which.";
    return isDisabledByStrict ? { ...status, nextStep: null, advice } : status;
  });
}
