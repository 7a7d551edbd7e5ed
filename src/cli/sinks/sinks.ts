import type { SinkStatus } from "../../core/status/format.ts";
import { BEHIND_ADVICE, describeLag, sinkCondition } from "../../core/status/sink-lag.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Cli } from "../context.ts";
import { shortTime, tableWithRemarks } from "../views.ts";

function remarksOn(sink: SinkStatus): string[] {
  const { problem, retryAt } = sink;
  if (problem === null) return sinkCondition(sink) === "behind" ? [BEHIND_ADVICE] : [];
  const retry = retryAt ? [`The next attempt is at ${shortTime(retryAt)}.`] : [];
  return [`${problem.message} ${problem.hint}`, ...retry];
}

/** A row for each Sink, with its problem under it. */
export function sinkLines(sinks: SinkStatus[]): string[] {
  const rows = sinks.map((sink) => [
    sink.name,
    sinkCondition(sink),
    describeLag(sink),
    ...[sink.delivered, sink.skipped].map(String),
    sink.format,
    sink.origin,
  ]);
  return tableWithRemarks(
    ["SINK", "STATE", "LAG", "DELIVERED", "SKIPPED", "FORMAT", "ORIGIN"],
    rows,
    sinks.map(remarksOn),
  );
}

export async function sinksListCommand(cli: Cli): Promise<void> {
  // An older server has no Sinks, and leaves the field out.
  const { sinks = [] } = await (await cli.client()).call("status", {});
  cli.print({ sinks }, () =>
    sinks.length === 0
      ? "No Sink is applied. Add a manifest of kind Sink to send records to a SIEM or to Slack."
      : sinkLines(sinks).join("\n"),
  );
}

export async function sinksTestCommand(cli: Cli, nameOrKey: string): Promise<void> {
  // Also accept `Sink/NAME`, which is how a plan writes it.
  const name = nameOrKey.replace(/^sink\//i, "");
  cli.print(await (await cli.client()).call("sink_test", { name }), ({ origin, status, durationMs }) =>
    escapeLine(`Sent ${name} a test record. ${origin} answered HTTP ${status} in ${durationMs} ms.`),
  );
}
