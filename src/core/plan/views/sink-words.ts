// The wording of a plan's notices about Sinks, and about what a Connector records.
import type { PlanNotice } from "../plan-format.ts";
import { listPhrase, type Phrase, say, sentencePhrase } from "./phrase.ts";

type NoticeOf<Type extends PlanNotice["type"]> = Extract<PlanNotice, { type: Type }>;

const MAX_NAMED = 6;

export function addedSinkWords(notice: NoticeOf<"sink_added">): Phrase {
  const { sink, origin, format, events, where, include } = notice;
  const what = format === "slack" ? "Slack messages" : "records";
  const types = events.includes("*") ? say`every event` : listPhrase(events, events.length);
  const filters = Object.entries(where).flatMap(
    ([field, values]) => say`, only for the ${[field]} ${listPhrase(values, MAX_NAMED)}`,
  );
  const contents = include.length === 0 ? "without arguments or results" : `with ${include.join(" and ")}`;
  return say`The new ${`Sink/${sink}`} at ${origin} will receive ${[what]} of ${types}${filters}, ${[contents]}.`;
}

export function changedSinkWords({ sink, origin, changes }: NoticeOf<"sink_change">): Phrase {
  const listed = changes.flatMap((change, index) => [index === 0 ? "" : "; ", ...sentencePhrase(change)]);
  return say`${`Sink/${sink}`} at ${origin} ${listed}.`;
}

export function recordWords({ connector, change, record, sinks }: NoticeOf<"record_change">): Phrase {
  const what = record === "arguments" ? "the arguments of its read tools" : "its results";
  const names = listPhrase(
    sinks.map((sink) => `Sink/${sink}`),
    MAX_NAMED,
  );
  const reached =
    sinks.length === 0 ? [] : say` ${names} will ${[change === "starts" ? "" : "no longer "]}receive them.`;
  return say`${`Connector/${connector}`} ${[change]} keeping ${[what]} in receipts.${reached}`;
}
