// `access --by subject`, for access reviews: what each known subject may call, and when it last did.
import { runInSlices } from "../../concurrency/time-slices.ts";
import { groupedBy } from "../../core/collections.ts";
import { subjectAccessLister } from "../../core/plan/access.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import { readLastUses } from "../../io/postgres/tables/usage.ts";
import type { Control } from "../control.ts";
import { loadApplied } from "../state/applied.ts";
import { readApprovedAccess } from "./approved-access.ts";
import { resolveQueriedCallers } from "./caller-query.ts";
import { listNames } from "./caveats.ts";
import type { AccessEntry, Caveat } from "./format.ts";
import { ACCOUNT, type AccessQuestion, type Listing } from "./past-access.ts";
import { momentCaveats, rivalGroups } from "./subject-caveats.ts";
import {
  actorsOfSubject,
  emptyRecord,
  readSubjectRecords,
  type SubjectActor,
  type SubjectRecord,
  type When,
} from "./subjects.ts";

const namedSubjects = ({ grants }: Policy): string[] =>
  grants.flatMap(({ grant }) => grant.spec.to.subjects ?? []);

function reviewCaveats(records: ReadonlyMap<string, SubjectRecord>, when: When): Caveat[] {
  const unsure =
    when === "now" ? [...records.values()].filter(rivalGroups).map(({ subject }) => subject) : [];
  const messages = [
    "An Issuer's people have the groups of their sign-ins, or those that they were last seen with. Those who were never seen are here only if a Grant names them.",
    unsure.length > 0 &&
      `These had other groups shortly before, in tokens that may still be in use: ${listNames(unsure)}.`,
  ];
  return messages.flatMap((message) => (message ? { about: "groups", message } : []));
}

/**
 * The rows in order of subject, for everybody who has a key or a sign-in, has been seen or is named by a Grant. Here `groups` picks the
 * subjects who are in one of them. It stops once there are more than `enough` rows.
 */
export async function accessBySubject(
  control: Control,
  seq: number,
  { subject: only, groups, tool, inactive, ...runQuery }: AccessQuestion,
  time: string | null,
  enough: number,
): Promise<Listing<AccessEntry>> {
  const { db, settings, states } = control;
  const at = time === null ? Date.now() : Date.parse(time);
  const when = time === null ? "now" : at;
  const live = await states.current();
  const { policy } = await loadApplied(db, seq, live.strict ? undefined : live);
  const holds = (await readHolds(db, time)).map(({ target }) => target);
  const { runs } = resolveQueriedCallers(control, policy, runQuery, undefined, when);
  const records = await readSubjectRecords(control, only);
  const subjects =
    only === undefined ? [...new Set([...records.keys(), ...namedSubjects(policy)])].sort() : [only];
  const requests = await readApprovedAccess(control, { since: time, until: time, subject: only });
  const approved = groupedBy(requests, ({ grant }) => grant);
  const accessOf = subjectAccessLister(policy, { holds, approved, at, tool, inactive, runs });
  const recordOf = (subject: string): SubjectRecord => records.get(subject) ?? emptyRecord(subject);
  const actorsOf = (subject: string): SubjectActor[] =>
    actorsOfSubject(settings, policy, recordOf(subject), when);

  function* listAll(): Generator<void, AccessEntry[]> {
    const entries: AccessEntry[] = [];
    for (const subject of subjects) {
      if (entries.length > enough) break;
      yield;
      const actors = actorsOf(subject);
      if (groups && !actors.some((actor) => groups.some((group) => actor.groups.includes(group)))) continue;
      for (const row of accessOf(subject, actors))
        entries.push({ ...row, subject, seenAt: actors[0]?.seenAt });
    }
    return entries;
  }
  const rows = await runInSlices(ACCOUNT, listAll());
  if (only === undefined) return { rows, caveats: reviewCaveats(records, when) };
  const actors = actorsOf(only);
  return { rows, caveats: momentCaveats(policy, recordOf(only), when, actors), actors };
}

/** Adds to each row when its subject last called its tool, up to `time`. */
export async function withLastUses(
  { db }: Control,
  entries: AccessEntry[],
  time: string | null,
): Promise<AccessEntry[]> {
  const keyOf = ({ subject, connector, tool }: Pick<AccessEntry, "subject" | "connector" | "tool">): string =>
    JSON.stringify([subject, connector, tool]);
  const uses = await readLastUses(db, [...new Set(entries.flatMap(({ subject }) => subject ?? []))], time);
  const times = new Map(uses.map((use) => [keyOf(use), use.at]));
  return entries.map((entry) => ({ ...entry, lastUsedAt: times.get(keyOf(entry)) ?? null }));
}
