// An audience is a Grant's `to`. This file finds the Grants that reach a caller.
import { appendTo, cachedSet, memoize } from "../collections.ts";
import type { Grant } from "../manifest/manifest.ts";
import type { Caller, Permit } from "./snapshot.ts";

export type Audience = Grant["spec"]["to"];

function reachesRun({ project, repository, roles, stages }: Audience, run: Caller["run"]): boolean {
  if (run === undefined || project !== run.project) return project === undefined && run === undefined;
  if (repository !== undefined && repository !== run.repository?.key) return false;
  return (roles?.includes(run.role) ?? true) && (stages?.includes(run.stage) ?? true);
}

/** Every given field must match, and a list matches on any entry. */
export function reaches(to: Audience, caller: Caller): boolean {
  const { subjects, groups } = to;
  if (!reachesRun(to, caller.run)) return false;
  if (subjects === undefined && groups === undefined) return to.everyone === true || to.project !== undefined;
  if (subjects !== undefined && !cachedSet(subjects).has(caller.subject)) return false;
  return groups === undefined || caller.groups.some((group) => cachedSet(groups).has(group));
}

type Addressed = Pick<Permit, "grant">;

/** Positions in a list of permits or Grants. Each is filed under the most specific field of its audience. */
interface AudienceIndex {
  bySubject: Map<string, number[]>;
  byGroup: Map<string, number[]>;
  byProject: Map<string, number[]>;
  others: number[];
}

const audienceIndex = memoize((entries: readonly Addressed[]): AudienceIndex => {
  const index: AudienceIndex = { bySubject: new Map(), byGroup: new Map(), byProject: new Map(), others: [] };
  entries.forEach(({ grant }, position) => {
    const { subjects, groups, project } = grant.spec.to;
    if (subjects !== undefined) for (const subject of subjects) appendTo(index.bySubject, subject, position);
    else if (groups !== undefined) for (const group of groups) appendTo(index.byGroup, group, position);
    else if (project !== undefined) appendTo(index.byProject, project, position);
    else index.others.push(position);
  });
  return index;
});

/**
 * Those of a tool's permits, or of a policy's Grants, that reach a caller, in the same order. The index skips those
 * addressed to others, so their number adds no cost.
 */
export function filterReaching<Entry extends Addressed>(entries: readonly Entry[], caller: Caller): Entry[] {
  if (entries.length === 0) return [];
  const { bySubject, byGroup, byProject, others } = audienceIndex(entries);
  const positions = new Set(caller.run ? byProject.get(caller.run.project) : others);
  for (const position of bySubject.get(caller.subject) ?? []) positions.add(position);
  for (const group of caller.groups) for (const position of byGroup.get(group) ?? []) positions.add(position);
  return [...positions]
    .sort((a, b) => a - b)
    .map((position) => entries[position] as Entry)
    .filter(({ grant }) => reaches(grant.spec.to, caller));
}
