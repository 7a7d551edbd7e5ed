// Reports quarantined tools, and Connectors that become unreachable or recover.
import { asProblem } from "../../core/status/problem.ts";
import { readCredentialFindings } from "../../io/postgres/tables/credentials.ts";
import { monitor, type Reported } from "../audit/monitor.ts";
import type { Control } from "../control.ts";
import { readTokenProblems } from "../credentials/status.ts";
import type { Connection } from "../state/connection.ts";
import { listConnections } from "../state/live.ts";
import { type ConnectorHealth, connectorHealth } from "./status.ts";

/**
 * Returns the keys of the quarantines that may still hold. A tool that is unverified, as with a new credential, has
 * not shown that it is out of quarantine. A new Review of it ends the quarantine, so the key has the reviewed digest.
 */
function compareQuarantines(reported: Reported, { connector, toolStatuses }: Connection): string[] {
  return [...toolStatuses].flatMap(([name, status]) => {
    if (status !== "quarantined" && status !== "unverified") return [];
    const key = `tool ${connector.name} ${connector.tools.get(name)?.reviewed.digest}`;
    if (status === "quarantined")
      reported.raise(key, { type: "tool.quarantined", tool: { connector: connector.name, name } });
    return key;
  });
}

/** Returns the Connector's key. One that is disabled or being validated has neither failed nor recovered. */
function compareHealth(reported: Reported, name: string, { state, problem }: ConnectorHealth): string {
  const key = `unreachable ${name}`;
  if (state === "unreachable") {
    const connector = { name, problem: problem && asProblem(problem) };
    reported.raise(key, { type: "connector.unreachable", connector });
  }
  if (state === "connected")
    reported.clear(key, { type: "connector.recovered", connector: { name, problem: null } });
  return key;
}

export function monitorConnectors({ db, states }: Control): Promise<void> {
  return monitor(db, "connectors", async (reported) => {
    const connections = listConnections(await states.fresh());
    const findings = await readCredentialFindings(db);
    const tokenProblemOf = await readTokenProblems(db);
    const possible = new Set(
      connections.flatMap((connection) => {
        const { name } = connection.connector;
        const health = connectorHealth(connection, findings.get(name), tokenProblemOf(connection));
        return [compareHealth(reported, name, health), ...compareQuarantines(reported, connection)];
      }),
    );
    for (const key of reported.keys) if (!possible.has(key)) reported.clear(key);
  });
}
