import { connectorStatus } from "../../control/connectors/status.ts";
import { connectionOf } from "../../control/state/connection.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { ConnectorStatus } from "../../core/status/format.ts";
import { loadConfig } from "../authoring/config.ts";
import type { Cli } from "../context.ts";
import { shortTime, table } from "../views.ts";
import { connectorLines } from "./status-view.ts";
import { templateLines } from "./template-view.ts";

async function showTools(cli: Cli, connector: string): Promise<void> {
  const found = await (await cli.client()).call("catalog_tools", { connector });
  cli.print(found, ({ tools }) =>
    table(
      ["TOOL", "DESCRIPTION"],
      tools.map(({ name, description }) => [
        name,
        String(description ?? "")
          .trim()
          .split("\n")[0]
          ?.slice(0, 100) ?? "",
      ]),
    ),
  );
  cli.note(`Catalog ${found.digest}, discovered at ${shortTime(found.checkedAt)}.`);
}

/** A Connector that is only in the config directory so far. */
function unapplied(connector: ConnectorPolicy): ConnectorStatus {
  const status = connectorStatus(
    connectionOf(connector, { revisions: [], sightings: new Map(), holds: new Set() }),
    undefined,
    { revisions: [], problem: undefined },
  );
  // These are for the manifest to settle, and applying it would not.
  const { auth, terms } = connector.manifest.spec;
  if (terms?.unmet || (status.nextStep === "credential" && auth.type === "none")) return status;
  return { ...status, advice: `It is not applied yet: run \`toolgrant apply\`, or commit it.` };
}

export async function catalog(cli: Cli, connector: string | undefined): Promise<void> {
  if (connector !== undefined) return showTools(cli, connector);
  const { connectors: live, templates } = await (await cli.client()).call("catalog", {});
  const names = new Set(live.map(({ name }) => name));
  const { policy, valid } = await loadConfig(cli);
  const written = [...policy.connectors.values()].filter(({ name }) => !names.has(name));
  const connectors = [
    ...live.map((status) => ({ ...status, applied: true })),
    ...written.map((policy) => ({ ...unapplied(policy), applied: false })),
  ];
  cli.print({ connectors, templates }, () =>
    [connectorLines(connectors), templateLines(templates)]
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join("\n"))
      .join("\n\n"),
  );
  if (!valid)
    cli.note("The config directory has errors, which may hide a Connector: see `toolgrant validate`.");
  if (connectors.length === 0)
    cli.note("There are no Connectors. Add one with `toolgrant connect NAME --url URL`, or --template.");
}
