// The caller that `explain` or `access` asks about, who is described in the input and has no token.

import Type, { type Static, type TObject } from "typebox";
import { Fault } from "../../core/fault.ts";
import type { AccessQuery } from "../../core/plan/access.ts";
import { assumedCaller, assumedRuns } from "../../core/policy/assumed.ts";
import type { Caller, Policy } from "../../core/policy/snapshot.ts";
import { readKeysOfSubject, type StoredKey } from "../../io/postgres/tables/keys.ts";
import type { Control } from "../control.ts";
import { hasAdminGroup } from "../identity/actor.ts";
import { Principal, textLine } from "../operations/fields.ts";

export const CALLER_QUERY = {
  subject: Type.Optional(Principal),
  groups: Type.Optional(Type.Array(Principal, { description: "Left out, those of the subject's keys." })),
  project: Type.Optional(
    textLine(63, "Makes the caller a run, which the subject or the groups have started."),
  ),
  repository: Type.Optional(textLine(512, "A key of the Project's, or OWNER/NAME.")),
  role: Type.Optional(textLine(63)),
  stage: Type.Optional(textLine(63)),
};

export type CallerQuery = Static<TObject<typeof CALLER_QUERY>>;

type QueriedPerson = Pick<AccessQuery, "subject" | "admin"> & { groups: string[] | undefined };

export type QueriedCallers = QueriedPerson & Pick<AccessQuery, "runs">;

function invalid(message: string): Fault {
  return new Fault(
    "invalid_input",
    message,
    "Describe a run with project and role, and perhaps repository and stage.",
  );
}

/** The subject's keys, past and present, if the query names a subject but no groups. */
export async function readQueriedKeys(
  { db }: Control,
  { subject, groups }: CallerQuery,
): Promise<StoredKey[]> {
  return subject === undefined || groups !== undefined ? [] : readKeysOfSubject(db, subject);
}

/**
 * If the query names a subject but no groups, the groups are those of the subject's keys that were valid at the
 * time `at`.
 */
function resolvePerson(
  { settings }: Control,
  query: CallerQuery,
  queriedKeys: readonly StoredKey[],
  at: number,
): QueriedPerson {
  const { subject, project, repository, role, stage } = query;
  if (project === undefined && (repository ?? role ?? stage) !== undefined) {
    throw invalid("A repository, a role or a stage needs a project.");
  }
  const isLookedUp = subject !== undefined && query.groups === undefined;
  const keys = queriedKeys.filter(
    (key) =>
      Date.parse(key.createdAt) <= at &&
      at < Math.min(Date.parse(key.expiresAt), Date.parse(key.revokedAt ?? key.expiresAt)),
  );
  const groups = isLookedUp ? [...new Set(keys.flatMap((key) => key.groups))].sort() : query.groups;
  return { subject, groups, admin: keys.some(({ admin }) => admin) || hasAdminGroup(settings, groups ?? []) };
}

/** The one caller that the query describes, for `explain`. */
export async function resolveQueriedCaller(
  control: Control,
  policy: Policy,
  query: CallerQuery,
  at: number,
): Promise<Caller> {
  const { groups, admin } = resolvePerson(control, query, await readQueriedKeys(control, query), at);
  if (query.project !== undefined && query.role === undefined) throw invalid("A run needs a role.");
  const caller = assumedCaller(policy, { ...query, groups });
  if ("mistake" in caller) throw invalid(caller.mistake);
  return { ...caller, admin };
}

/** The person that the query describes and, if it names a Project, all the runs that match. For `access`. */
export function resolveQueriedCallers(
  control: Control,
  policy: Pick<Policy, "projects">,
  query: CallerQuery,
  keys: readonly StoredKey[],
  at: number,
): QueriedCallers {
  const person = resolvePerson(control, query, keys, at);
  const runs = query.project === undefined ? undefined : assumedRuns(policy, query.project, query);
  if (runs && "mistake" in runs) throw invalid(runs.mistake);
  return { ...person, runs };
}
