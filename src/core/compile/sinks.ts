// Warns about what a Sink asks for and can never get, or would regret getting.
import type { FieldPath } from "../manifest/diagnostics.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import type { Sink } from "../manifest/manifest.ts";
import { RECORD_TYPES_WITH, type RecordType } from "../manifest/record-types.ts";
import { sinkOrigin, takesContent, takesEvents } from "../manifest/sink.ts";
import type { OperatorProfile } from "../manifest/templates/template.ts";
import { quoted } from "../text/escape.ts";
import { formatCount, joinWithOr } from "../text/format.ts";
import type { ManifestRegistry } from "./registry.ts";
import type { DiagnosticReport } from "./report.ts";

interface SinkWarning {
  path: FieldPath;
  code: string;
  message: string;
}

/** The other outcomes can be in either type, since a broker's late answer decides a call too. */
const TYPE_BY_OUTCOME: Record<string, RecordType> = {
  denied: "call.finished",
  resolved: "call.decided",
  abandoned: "call.decided",
};

function* unusedFields(sink: Sink): Generator<SinkWarning> {
  const { where, include } = sink.spec;
  const given = [
    ...(Object.keys(where) as (keyof typeof where)[]).map((name) => ["where", name] as const),
    ...include.map((name) => ["include", name] as const),
  ];
  for (const [field, name] of given) {
    if (takesEvents(sink, RECORD_TYPES_WITH[name])) continue;
    const effect = field === "where" ? "filters nothing" : "adds nothing";
    const message = `None of this Sink's events has ${name}, so this ${effect}. Remove it, or add ${joinWithOr(RECORD_TYPES_WITH[name])} to events.`;
    yield { path: [field, name], code: "no_effect", message };
  }
}

function* unreachableOutcomes(sink: Sink): Generator<SinkWarning> {
  if (!takesEvents(sink, RECORD_TYPES_WITH.outcomes)) return;
  for (const outcome of sink.spec.where.outcomes ?? []) {
    const type = TYPE_BY_OUTCOME[outcome];
    if (type === undefined || takesEvents(sink, [type])) continue;
    const message = `A call that is ${outcome} is reported as ${type}, so this matches nothing. Add that to events.`;
    yield { path: ["where", "outcomes", outcome], code: "matches_nothing", message };
  }
}

function* slackWarnings(sink: Sink): Generator<SinkWarning> {
  const { format, where } = sink.spec;
  if (format !== "slack" && /^https:\/\/hooks\.slack(-gov)?\.com$/.test(sinkOrigin(sink))) {
    const message = "Slack refuses records in the format ndjson. Write format: slack.";
    yield { path: ["format"], code: "wrong_format", message };
  }
  const takesEveryCall =
    takesEvents(sink, ["call.finished"]) &&
    !where.connectors &&
    (where.outcomes?.includes("completed") ?? true);
  if (format === "slack" && takesEveryCall) {
    const message =
      'This Sink posts every call to a channel. List the events that need a person, such as "approval.*", or choose calls with where.outcomes or where.connectors.';
    yield { path: ["events"], code: "noisy_sink", message };
  }
}

export function checkSinkCount(registry: ManifestRegistry, report: DiagnosticReport): void {
  const excess = registry.all("Sink")[FIXED_LIMITS.sinks];
  if (excess === undefined) return;
  const message = `This is past the limit of ${formatCount(FIXED_LIMITS.sinks, "Sink")}. Send records to one system that routes them.`;
  report.error(excess, [], "too_many_objects", message);
}

/** A name that matches nothing is only a warning, so that a Sink never stops a Connector or a Grant from being removed. */
export function checkSinks(
  registry: ManifestRegistry,
  profile: OperatorProfile,
  report: DiagnosticReport,
): void {
  const sinks = registry.all("Sink");
  if (sinks.length === 0) return;
  const connectors = registry.all("Connector").map(({ manifest }) => manifest);
  const known = {
    connectors: new Set(connectors.map(({ metadata }) => metadata.name)),
    approvers: new Set(
      registry
        .all("Grant")
        .flatMap(({ manifest: { spec } }) => [...(spec.approval?.by ?? []), ...(spec.onRequest?.by ?? [])]),
    ),
  };
  const keepingResults = connectors.filter(({ spec }) => spec.record?.includes("results"));

  function* unknownNames({ spec }: Sink): Generator<SinkWarning> {
    for (const field of ["connectors", "approvers"] as const) {
      const lead =
        field === "connectors" ? "There is no Connector" : "No Grant's approval.by or onRequest.by has";
      for (const name of spec.where[field]?.filter((one) => !known[field].has(one)) ?? []) {
        const message = `${lead} ${quoted(name)}, so this matches nothing.${report.suggest(name, () => known[field])}`;
        yield { path: ["where", field, name], code: "matches_nothing", message };
      }
    }
  }

  function* unkeptResults(sink: Sink): Generator<SinkWarning> {
    if (!sink.spec.include.includes("results") || !takesEvents(sink, RECORD_TYPES_WITH.results)) return;
    if (profile.record?.includes("results")) return;
    if (keepingResults.some(({ metadata }) => takesContent(sink, "results", metadata.name))) return;
    const message =
      "A Sink gets only the results that receipts keep, and none of this one's Connectors has record: [results]. Add that, or set TOOLGRANT_RECORD=results on the brokers and here.";
    yield { path: ["include", "results"], code: "not_recorded", message };
  }

  for (const sink of sinks) {
    for (const check of [unknownNames, unreachableOutcomes, unusedFields, unkeptResults, slackWarnings]) {
      for (const { path, code, message } of check(sink.manifest))
        report.warning(sink, ["spec", ...path], code, message);
    }
  }
}
