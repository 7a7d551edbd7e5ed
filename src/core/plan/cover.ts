// One permit covers another if it allows every call that the other does. This file searches for a covering permit,
// which is how a plan knows that access is not new, or is not lost.

import { appendTo, groupedBy } from "../collections.ts";
import { stringifyJson } from "../json-text.ts";
import type { Audience } from "../policy/audience.ts";
import { audienceCovers } from "../policy/compare-audiences.ts";
import { type Restrictions, restrictionsCover } from "../policy/restrictions.ts";
import type { Permit } from "../policy/snapshot.ts";

/**
 * Comparing every permit with every other takes quadratic time. So a search tries only this many of the loosest
 * permits, and this many of those with identical rules. If it misses a covering permit, the plan shows a gain or a
 * loss that is not real; it never hides a real one.
 */
const MAX_PERMITS_TRIED = 16;

type CoverSearch = (restrictions: Restrictions, accepts: (permit: Permit) => boolean) => Permit | undefined;

/** Returns a function that finds one of `permits` that covers the given restrictions and passes `accepts`. */
export function coverSearch(permits: readonly Permit[]): CoverSearch {
  const signature = ({ rules }: Restrictions): string => stringifyJson(rules);
  const many = permits.length > MAX_PERMITS_TRIED;
  const ranked = many ? permits.toSorted(loosestFirst) : permits;
  const loosest = ranked.slice(0, MAX_PERMITS_TRIED);
  let bySignature: Map<string, Permit[]> | undefined;
  return (restrictions, accepts) => {
    const covers = (permit: Permit): boolean => accepts(permit) && restrictionsCover(permit, restrictions);
    const found = loosest.find(covers);
    if (found !== undefined || !many) return found;
    bySignature ??= groupedBy(ranked, signature);
    return bySignature.get(signature(restrictions))?.slice(0, MAX_PERMITS_TRIED).find(covers);
  };
}

function loosestFirst(a: Permit, b: Permit): number {
  return a.rules.length - b.rules.length || (a.expiresAt === b.expiresAt ? 0 : b.expiresAt - a.expiresAt);
}

const NONE: Permit[] = [];

export interface PermitIndex {
  /** A permit that gives everyone in `who` every call that `restrictions` allow. */
  covering(who: Audience, restrictions: Restrictions): Permit | undefined;
  /** A permit that gives everyone in `who` the tool, with whatever restrictions. */
  reaching(who: Audience): Permit | undefined;
}

/** Indexes the permits of one tool by the subjects, groups or Project that they name. */
export function indexPermits(permits: readonly Permit[]): PermitIndex {
  // The permits that name no group or subject, by Project.
  const unnamed = new Map<string | undefined, Permit[]>();
  const byGroup = new Map<string | undefined, Permit[]>();
  const bySubject = new Map<string | undefined, Permit[]>();
  for (const permit of permits) {
    const { groups, subjects, project } = permit.grant.spec.to;
    if (subjects !== undefined) for (const subject of subjects) appendTo(bySubject, subject, permit);
    else if (groups !== undefined) for (const group of groups) appendTo(byGroup, group, permit);
    else appendTo(unnamed, project, permit);
  }

  const searches = new Map<Permit[], CoverSearch>();
  const firstFor = (who: Audience, find: (list: Permit[]) => Permit | undefined): Permit | undefined =>
    find(bySubject.get(who.subjects?.[0]) ?? NONE) ??
    find(byGroup.get(who.groups?.[0]) ?? NONE) ??
    find(unnamed.get(who.project) ?? NONE);

  return {
    covering: (who, restrictions) =>
      firstFor(who, (list) => {
        const search = searches.get(list) ?? coverSearch(list);
        searches.set(list, search);
        return search(restrictions, ({ grant }) => audienceCovers(grant.spec.to, who));
      }),
    reaching: (who) =>
      firstFor(who, (list) =>
        list.slice(0, MAX_PERMITS_TRIED).find(({ grant }) => audienceCovers(grant.spec.to, who)),
      ),
  };
}
