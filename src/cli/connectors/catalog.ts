import { connectorStatus } from "../../control/connectors/status.ts";
import { buildConnection } from "../../control/state/connection.ts";
import type { TemplateSummary } from "../../core/manifest/templates/summary.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { ConnectorStatus } from "../../core/status/format.ts";
import { joinWithOr } from "../../core/text/format.ts";
import { loadConfig } from "../authoring/config.ts";
import type { Cli } from "../context.ts";
import { shortTime, table, tableWithRemarks } from "../views.ts";
import { connectorLines } from "./status-view.ts";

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

/** The status of a Connector that is in the config directory but not yet applied. */
function unappliedStatus(connector: ConnectorPolicy): ConnectorStatus {
  const status = connectorStatus(
    buildConnection(connector, { credentialVersions: [], discoveryRecords: new Map(), holds: new Set() }),
    undefined,
    { revisions: [], problem: undefined },
  );
  // An unmet prerequisite of its template, or a missing `auth`, must be fixed in the manifest. Applying would
  // not help, so the status keeps its own advice.
  const { auth, terms } = connector.manifest.spec;
  if (terms?.unmet || (status.nextStep === "credential" && auth.type === "none")) return status;
  return { ...status, advice: `It is not applied yet: run \`toolgrant apply\`, or commit it.` };
}

function requirementsText({ url, auth, settings, prerequisites }: TemplateSummary): string {
  const needs = [
    ...(url === null ? ["url"] : []),
    ...settings.filter(({ required }) => required).map(({ name }) => `settings.${name}`),
    ...(auth === null || auth.includes("none") ? [] : [`auth (${joinWithOr(auth)})`]),
    ...prerequisites.map(({ field }) => field),
  ];
  return needs.join(", ") || "-";
}

/** A row for each template, with its description and prerequisites under it. */
function templateLines(templates: TemplateSummary[]): string[] {
  const rows = templates.map((template) => [
    template.name,
    String(template.tools.length),
    requirementsText(template),
  ]);
  const remarks = templates.map(({ description, prerequisites }) => [
    ...(description ? [description] : []),
    ...prerequisites.map((one) => `Prerequisite: ${one.description}`),
  ]);
  return tableWithRemarks(["TEMPLATE", "TOOLS", "A CONNECTOR NEEDS"], rows, remarks);
}

export async function catalogCommand(cli: Cli, connector: string | undefined): Promise<void> {
  if (connector !== undefined) return showTools(cli, connector);
  const { connectors: live, templates } = await (await cli.client()).call("catalog", {});
  const names = new Set(live.map(({ name }) => name));
  const { policy, valid } = await loadConfig(cli);
  const written = [...policy.connectors.values()].filter(({ name }) => !names.has(name));
  const connectors = [
    ...live.map((status) => ({ ...status, applied: true })),
    ...written.map((policy) => ({ ...unappliedStatus(policy), applied: false })),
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
