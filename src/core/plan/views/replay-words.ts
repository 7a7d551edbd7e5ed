// The wording of a replay's counts, and which row of the access diff each count belongs to.
import { appendTo } from "../../collections.ts";
import type { Audience } from "../../policy/audience.ts";
import { audienceKey } from "../../policy/compare-audiences.ts";
import { formatCount, formatNumber } from "../../text/format.ts";
import type { AccessChange, Replay, ReplayFlip } from "../plan-format.ts";
import type { Phrase } from "./phrase.ts";

type Tally = Pick<ReplayFlip, "refused" | "allowed" | "unknown">;

const UNITS: Record<string, string> = { ms: "millisecond", s: "second", m: "minute", h: "hour", d: "day" };

/** ` in 7 days`, in the unit that was asked for. */
function period(since = ""): string {
  const [, amount, unit = ""] = /^(\d{1,9})(ms|s|m|h|d)$/.exec(since) ?? [];
  return amount === undefined ? "" : ` in ${formatCount(Number(amount), UNITS[unit] ?? unit)}`;
}

/** `214 calls in 7 days would be refused`, and so on for each count above zero. */
export function tallyWords({ refused, allowed, unknown }: Tally, since?: string): Phrase[] {
  const outcomes = [
    [refused, "would be refused"],
    [allowed, "would be allowed"],
    [unknown, "cannot be told"],
  ] as const;
  return outcomes
    .filter(([calls]) => calls > 0)
    .map(([calls, outcome]) => [`${formatCount(calls, "call")}${period(since)} ${outcome}`]);
}

export function replaySummary(replay: Replay): string {
  const { since, calls, refused, allowed, unknown } = replay;
  if (calls === 0) return `No calls were recorded${period(since)}.`;
  const of = `Of ${formatCount(calls, "call")}${period(since)}`;
  if (refused + allowed + unknown === 0) return `${of}, none would be decided differently.`;
  const unknownNote =
    unknown > 0 ? `; ${formatNumber(unknown)} cannot be told from what their receipts keep` : "";
  return `${of}, ${formatNumber(refused)} would now be refused and ${formatNumber(allowed)} allowed${unknownNote}.`;
}

/**
 * The keys to index a flip under: each audience, by Project, repository, subject or group, that may include its
 * callers. `isInAudience` checks the remaining fields.
 */
function indexedAudiences({ subject, groups, run }: ReplayFlip): Audience[] {
  const people = [{}, { subjects: [subject] }, ...groups.map((group) => ({ groups: [group] }))];
  if (run === undefined) return people;
  const { project, repository } = run;
  const places = [{ project }, ...(repository === null ? [] : [{ project, repository }])];
  return places.flatMap((place) => people.map((who) => ({ ...place, ...who })));
}

function isInAudience({ groups, roles, stages }: Audience, flip: ReplayFlip): boolean {
  return (
    (groups?.some((group) => flip.groups.includes(group)) ?? true) &&
    (roles?.includes(flip.run?.role ?? "") ?? true) &&
    (stages?.includes(flip.run?.stage ?? "") ?? true)
  );
}

/** Returns a function that adds up the replay's counts for the audience and tool of an access row. */
export function tallyFinder(replay: Replay): (row: AccessChange) => Tally {
  const flips = new Map<string, ReplayFlip[]>();
  const keyOf = ({ connector, tool }: ReplayFlip | AccessChange, who: Audience): string =>
    `${connector} ${audienceKey(who)} ${tool}`;
  for (const flip of replay.flips)
    for (const who of indexedAudiences(flip)) appendTo(flips, keyOf(flip, who), flip);
  return (row) => {
    const { project, repository, subjects, groups } = row.who;
    const people = subjects?.map((subject) => ({ subjects: [subject] })) ?? [{ groups }];
    const found = people.flatMap((who) => flips.get(keyOf(row, { project, repository, ...who })) ?? []);
    return total(found.filter((flip) => isInAudience(row.who, flip)));
  };
}

function total(tallies: readonly Tally[]): Tally {
  const sum = (outcome: keyof Tally): number => tallies.reduce((calls, tally) => calls + tally[outcome], 0);
  return { refused: sum("refused"), allowed: sum("allowed"), unknown: sum("unknown") };
}
