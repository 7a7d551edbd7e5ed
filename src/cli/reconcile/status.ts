import type { Status, Unapplied } from "../../core/status/format.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { alignColumns, shortRevision } from "../../core/text/format.ts";
import { diagnosticLines } from "../authoring/diagnostics.ts";
import { connectorLines, credentialVersionLines } from "../connectors/status-view.ts";
import type { Cli } from "../context.ts";
import { sinkLines } from "../sinks/sinks.ts";
import { holdLines, section, shortTime } from "../views.ts";

function headline({ conditions, problem, suspended }: Status, { colors }: Cli): string[] {
  const condition = conditions.findLast(({ status }) => status === "True") ?? conditions[0];
  if (condition === undefined) return [];
  const { type, status, reason, message } = condition;
  const paint = type === "Stalled" ? colors.red : reason === "Applied" ? colors.green : colors.yellow;
  const title = status === "False" ? reason : type === "Ready" ? type : `${type} (${reason})`;
  const advice = suspended ? `${suspended.reason ?? ""} \`toolgrant resume\` ends it.`.trim() : problem?.hint;
  return [
    `${paint(title)}: ${escapeLine(message)}`,
    ...diagnosticLines(problem?.diagnostics?.slice(1) ?? [], colors).map((line) => `  ${line}`),
    ...(advice ? [escapeLine(advice)] : []),
  ];
}

function unappliedLines({ message, diagnostics = [], hint }: Unapplied, { colors }: Cli): string[] {
  return [
    escapeLine(message),
    ...[...diagnosticLines(diagnostics.slice(1), colors), escapeLine(hint)].map((line) => `  ${line}`),
  ];
}

export function statusText(data: Status, cli: Cli): string {
  // An older server leaves `sinks`, `unapplied` and `forge` out.
  const { source, fetchedAt, attemptedRevision, appliedRevision, sinks = [], unapplied = [] } = data;
  const otherWarnings = data.warnings.filter(
    (warning) => !unapplied.some(({ message }) => message === warning),
  );
  const facts = [
    ["Source", source],
    ["Fetched", fetchedAt && shortTime(fetchedAt)],
    ["Attempted", attemptedRevision && shortRevision(attemptedRevision)],
    ["Applied", appliedRevision && shortRevision(appliedRevision)],
  ].filter((fact): fact is string[] => fact[1] !== null);
  return [
    ...headline(data, cli),
    ...(facts.length > 0 ? ["", ...alignColumns(facts)] : []),
    ...section(
      "Not applied",
      unapplied.flatMap((one) => unappliedLines(one, cli)),
    ),
    ...(data.connectors.length > 0 ? ["", ...connectorLines(data.connectors)] : []),
    ...credentialVersionLines(data.connectors),
    ...(sinks.length > 0 ? ["", ...sinkLines(sinks)] : []),
    ...section(
      "Pull requests",
      alignColumns(data.forge?.pullRequests.map(({ state, url, title }) => [state, url, title]) ?? []),
    ),
    ...section("Holds", holdLines(data.holds)),
    ...section("Warnings", otherWarnings.map(escapeLine)),
  ].join("\n");
}

export async function statusCommand(cli: Cli): Promise<void> {
  cli.print(await (await cli.client()).call("status", {}), (data) => statusText(data, cli));
}
