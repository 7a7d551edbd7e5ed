// Compares audiences with each other, for plans and for checks across Grants.
import { cachedSet } from "../collections.ts";
import type { Audience } from "./audience.ts";

type List = readonly string[] | undefined;

/** An audience that names both subjects and groups is not split if that would make more than this many pairs. */
const MAX_SPLIT_PAIRS = 10_000;

function has(list: readonly string[], entry: string): boolean {
  return list.length <= 8 ? list.includes(entry) : cachedSet(list).has(entry);
}

/** One audience for each group, each subject or, where both must match, each pair. */
function splitPeople({ groups, subjects, project }: Audience): Audience[] {
  if (subjects === undefined)
    return groups?.map((group) => ({ groups: [group] })) ?? [project ? {} : { everyone: true }];
  if (groups === undefined) return subjects.map((subject) => ({ subjects: [subject] }));
  if (groups.length * subjects.length > MAX_SPLIT_PAIRS) return [{ groups, subjects }];
  return subjects.flatMap((subject) => groups.map((group) => ({ groups: [group], subjects: [subject] })));
}

/** Splits an audience into one for each role and each group or subject. A plan's access diff has a row for each. */
export function splitAudience(to: Audience): Audience[] {
  const { groups, subjects, roles, ...run } = to;
  if (to.project === undefined) return splitPeople(to);
  const runs = roles?.map((role) => ({ ...run, roles: [role] })) ?? [run];
  return runs.flatMap((one) => splitPeople(to).map((people) => ({ ...one, ...people })));
}

const LIST_FIELDS = ["groups", "subjects", "roles", "stages"] as const;

export function audienceKey(to: Audience): string {
  return JSON.stringify([to.project, to.repository, ...LIST_FIELDS.map((field) => to[field])]);
}

/** Whether `wide` reaches every caller that `narrow` does. */
export function audienceCovers(wide: Audience, narrow: Audience): boolean {
  const covers = (outer: List, inner: List): boolean =>
    outer === undefined || (inner?.every((entry) => has(outer, entry)) ?? false);
  return (
    wide.project === narrow.project &&
    (wide.repository === undefined || wide.repository === narrow.repository) &&
    LIST_FIELDS.every((field) => covers(wide[field], narrow[field]))
  );
}

function listsOverlap(left: List, right: List): boolean {
  if (left === undefined || right === undefined) return true;
  const [short, long] = left.length < right.length ? [left, right] : [right, left];
  return short.some((entry) => has(long, entry));
}

/**
 * Whether two audiences may share a caller. It is false if they are for different Projects, or if both give a
 * field and share no entry of it. Git does not say who is in a group, so groups and subjects are compared only by
 * name.
 */
export function audiencesOverlap(one: Audience, other: Audience): boolean {
  return (
    one.project === other.project &&
    (one.repository ?? other.repository) === (other.repository ?? one.repository) &&
    LIST_FIELDS.every((field) => listsOverlap(one[field], other[field]))
  );
}
