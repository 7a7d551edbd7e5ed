import type { Audience } from "../policy/audience.ts";
import { remembered } from "../remembered.ts";

type List = readonly string[] | undefined;

/** Past this many pairs of a subject and a group, an audience that names both is shown whole. */
const MOST_PAIRS = 10_000;

const setOf = remembered((list: readonly string[]) => new Set(list));

function has(list: readonly string[], entry: string): boolean {
  return list.length <= 8 ? list.includes(entry) : setOf(list).has(entry);
}

/** One audience for each group, each subject or, where both must match, each pair. */
export function splitAudience(to: Audience): Audience[] {
  const { groups, subjects } = to;
  if (subjects === undefined) return groups?.map((group) => ({ groups: [group] })) ?? [{ everyone: true }];
  if (groups === undefined) return subjects.map((subject) => ({ subjects: [subject] }));
  if (groups.length * subjects.length > MOST_PAIRS) return [{ groups, subjects }];
  return subjects.flatMap((subject) => groups.map((group) => ({ groups: [group], subjects: [subject] })));
}

export function audienceKey({ groups = [], subjects = [] }: Audience): string {
  return JSON.stringify([subjects, groups]);
}

/** Whether `wide` reaches every caller that `narrow` does. */
export function audienceCovers(wide: Audience, narrow: Audience): boolean {
  const covers = (outer: List, inner: List): boolean =>
    outer === undefined || (inner?.every((entry) => has(outer, entry)) ?? false);
  return covers(wide.groups, narrow.groups) && covers(wide.subjects, narrow.subjects);
}

/** False where both name groups, or both name subjects, and share none. Git does not say who is in a group. */
export function audiencesMeet(one: Audience, other: Audience): boolean {
  const meet = (left: List, right: List): boolean => {
    if (left === undefined || right === undefined) return true;
    const [short, long] = left.length < right.length ? [left, right] : [right, left];
    return short.some((entry) => has(long, entry));
  };
  return meet(one.groups, other.groups) && meet(one.subjects, other.subjects);
}
