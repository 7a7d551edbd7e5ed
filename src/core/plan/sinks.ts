// What a change to a Sink, or to a Connector's `record`, does to what is kept and to what leaves. Neither affects a call,
// so the access diff shows none of it: here `widens` means that more may leave, and `narrows` that less does.
import { digestOf } from "../digest.ts";
import type { Connector, Sink } from "../manifest/manifest.ts";
import { matchingRecordTypes } from "../manifest/record-types.ts";
import { type CallContent, sinkOrigin, takesContent } from "../manifest/sink.ts";
import { quoted } from "../text/escape.ts";
import { truncatedList } from "../text/format.ts";
import { unknownFieldDifferences } from "./differences.ts";
import { combineDirections, type Difference, directionOf } from "./direction.ts";
import type { Direction, PlanNotice } from "./plan-format.ts";

const MAX_NAMED = 6;

function without<T>(list: readonly T[], others: readonly T[]): T[] {
  const excluded = new Set(others);
  return list.filter((one) => !excluded.has(one));
}

/** `describe` names the items that one list has and the other lacks. */
function listDifferences(
  was: readonly string[],
  now: readonly string[],
  describe: (items: string[]) => string,
): Difference[] {
  const [gained, lost] = [without(now, was), without(was, now)];
  const differences: Difference[] = [];
  if (gained.length > 0)
    differences.push({ direction: "widens", phrase: `starts to receive ${describe(gained)}` });
  if (lost.length > 0)
    differences.push({ direction: "narrows", phrase: `no longer receives ${describe(lost)}` });
  return differences;
}

function quotedList(items: readonly string[]): string {
  return truncatedList(items.map(quoted), MAX_NAMED);
}

function whereDifferences(was: Sink["spec"]["where"], now: Sink["spec"]["where"]): Difference[] {
  return (["connectors", "outcomes", "approvers"] as const).flatMap((field): Difference[] => {
    const [before, after] = [was[field], now[field]];
    const describe = (items: readonly string[]): string => `records for the ${field} ${quotedList(items)}`;
    if (before && after) return listDifferences(before, after, describe);
    if (after) return [{ direction: "narrows", phrase: `receives only ${describe(after)}` }];
    return before ? [{ direction: "widens", phrase: `starts to receive records for all ${field}` }] : [];
  });
}

/** On a shared host, the path or the credential decides whose account or channel gets the records. */
function destinationDifferences(before: Sink, after: Sink): Difference[] {
  const addressOf = ({ spec }: Sink): string =>
    digestOf(["url" in spec ? spec.url : spec.urlSecret, spec.auth]);
  if (sinkOrigin(before) !== sinkOrigin(after))
    return [{ direction: "widens", phrase: `moves there from ${quoted(sinkOrigin(before))}` }];
  return addressOf(before) === addressOf(after)
    ? []
    : [
        {
          direction: "widens",
          phrase: "has another URL or credential, which may be another account or channel",
        },
      ];
}

function sinkDifferences(before: Sink, after: Sink): Difference[] {
  const [was, now] = [before.spec, after.spec];
  const known = ["url", "urlSecret", "origin", "auth", "signWith", "format", "events", "where", "include"];
  const differences = [
    ...destinationDifferences(before, after),
    ...listDifferences(was.include, now.include, (parts) => parts.join(" and ")),
    ...listDifferences(matchingRecordTypes(was.events), matchingRecordTypes(now.events), quotedList),
    ...whereDifferences(was.where, now.where),
    ...unknownFieldDifferences(was, now, known),
  ];
  if (was.format !== now.format) {
    differences.push(
      now.format === "slack"
        ? { direction: "narrows", phrase: "receives summaries for Slack in place of whole records" }
        : { direction: "widens", phrase: "receives whole records in place of summaries for Slack" },
    );
  }
  // A receiver that checks signatures then refuses everything, and one that does not takes anybody's records.
  if (was.signWith && !now.signWith) differences.push({ direction: "mixed", phrase: "is no longer signed" });
  return differences;
}

export function classifySink(before: Sink, after: Sink): Direction {
  return combineDirections(sinkDifferences(before, after).map(({ direction }) => direction));
}

/** The notice for a Sink that is new or removed, or that receives something else. */
export function sinkNotices(before: Sink | undefined, after: Sink | undefined): PlanNotice[] {
  const either = after ?? before;
  if (either === undefined) return [];
  const about = { sink: either.metadata.name, origin: sinkOrigin(either) };
  if (after === undefined) return [{ type: "sink_removed", ...about }];
  const { format, events, where, include } = after.spec;
  if (before === undefined) return [{ type: "sink_added", ...about, format, events, where, include }];
  const changes = sinkDifferences(before, after).map(({ phrase }) => phrase);
  return changes.length === 0 ? [] : [{ type: "sink_change", ...about, changes }];
}

function recordChanges(
  before: Connector | undefined,
  after: Connector,
): Record<"starts" | "stops", CallContent[]> {
  const [was, now] = [before?.spec.record ?? [], after.spec.record ?? []];
  return { starts: without(now, was), stops: without(was, now) };
}

export function recordDirection(before: Connector, after: Connector): Direction {
  const { starts, stops } = recordChanges(before, after);
  return directionOf(starts.length > 0, stops.length > 0);
}

/** A notice for each thing that the Connector starts or stops keeping, with the Sinks that this reaches. */
export function recordNotices(before: Connector | undefined, after: Connector, sinks: Sink[]): PlanNotice[] {
  const connector = after.metadata.name;
  const changes = recordChanges(before, after);
  return (["starts", "stops"] as const).flatMap((change) =>
    changes[change].map((record): PlanNotice => {
      const reached = sinks.filter((sink) => takesContent(sink, record, connector));
      return {
        type: "record_change",
        connector,
        change,
        record,
        sinks: reached.map(({ metadata }) => metadata.name).sort(),
      };
    }),
  );
}
