// The notices about Connectors: quarantined tools, and servers that become unreachable or recover.
import { readCredentialFindings } from "../../io/postgres/tables/credentials.ts";
import { type StandingNotices, updateNotices } from "../audit/notices.ts";
import { toRecordedProblem } from "../audit/record-format.ts";
import type { Control } from "../control.ts";
import { readTokenProblems } from "../credentials/status.ts";
import type { Connection } from "../state/connection.ts";
import { listConnections } from "../state/live.ts";
import { type ConnectorHealth, connectorHealth } from "./status.ts";

/**
 * Returns the keys of the quarantines that may still hold. A tool that is unverified, as with a new credential, has
 * not shown that it is out of quarantine. A new Review of it ends the quarantine, so the key has the reviewed digest.
 */
function compareQuarantines(standing: StandingNotices, { connector, toolStatuses }: Connection): string[] {
  return [...toolStatuses].flatMap(([name, status]) => {
    if (status !== "quarantined" && status !== "unverified") return [];
    const key = `tool ${connector.name} ${connector.tools.get(name)?.reviewed.digest}`;
    if (status === "quarantined")
      standing.raise(key, { type: "tool.quarantined", tool: { connector: connector.name, name } });
    return key;
  });
}

/** Returns the Connector's key. One that is disabled or being validated has neither failed nor recovered. */
function compareHealth(standing: StandingNotices, name: string, { state, problem }: ConnectorHealth): string {
  const key = `unreachable ${name}`;
  if (state === "unreachable") {
    const connector = { name, problem: problem && toRecordedProblem(problem) };
    standing.raise(key, { type: "connector.unreachable", connector });
  }
  if (state === "connected")
    standing.clear(key, { type: "connector.recovered", connector: { name, problem: null } });
  return key;
}

export function noticeConnectors({ db, states }: Control): Promise<void> {
  return updateNotices(db, "connectors", async (standing) => {
    const connections = listConnections(await states.fresh());
    const findings = await readCredentialFindings(db);
    const tokenProblemOf = await readTokenProblems(db);
    const possible = new Set(
      connections.flatMap((connection) => {
        const { name } = connection.connector;
        const health = connectorHealth(connection, findings.get(name), tokenProblemOf(connection));
        return [compareHealth(standing, name, health), ...compareQuarantines(standing, connection)];
      }),
    );
    for (const key of standing.keys) if (!possible.has(key)) standing.clear(key);
  });
}
