// The caller that `explain` or `access` asks about, who is described in the input and has no token.

import Type, { type Static, type TObject } from "typebox";
import { Fault } from "../../core/fault.ts";
import type { AccessQuery } from "../../core/plan/access.ts";
import { supposedCaller, supposedRuns } from "../../core/policy/assumed.ts";
import type { Caller, Policy } from "../../core/policy/snapshot.ts";
import { readKeys } from "../../io/postgres/tables/keys.ts";
import type { Control } from "../control.ts";
import { hasAdminGroup } from "../identity/admins.ts";
import { line, Principal } from "../operations/fields.ts";

export const ASKED_ABOUT = {
  subject: Type.Optional(Principal),
  groups: Type.Optional(Type.Array(Principal, { description: "Left out, those of the subject's keys." })),
  project: Type.Optional(line(63, "Makes the caller a run, which the subject or the groups have started.")),
  repository: Type.Optional(line(512, "A key of the Project's, or OWNER/NAME.")),
  role: Type.Optional(line(63)),
  stage: Type.Optional(line(63)),
};

export type Asked = Static<TObject<typeof ASKED_ABOUT>>;

type Person = Pick<AccessQuery, "subject" | "admin"> & { groups: string[] | undefined };

function invalid(message: string): Fault {
  return new Fault(
    "invalid_input",
    message,
    "Describe a run with project and role, and perhaps repository and stage.",
  );
}

/**
 * If the query names a subject but no groups, the groups are those of the subject's keys that were valid at the
 * time `at`.
 */
async function personOf({ db, settings }: Control, asked: Asked, at: number): Promise<Person> {
  const { subject, project, repository, role, stage } = asked;
  if (project === undefined && (repository ?? role ?? stage) !== undefined) {
    throw invalid("A repository, a role or a stage needs a project.");
  }
  const isLookedUp = subject !== undefined && asked.groups === undefined;
  const keys = (isLookedUp ? await readKeys(db) : []).filter(
    (key) =>
      key.subject === subject &&
      Date.parse(key.createdAt) <= at &&
      at < Math.min(Date.parse(key.expiresAt), Date.parse(key.revokedAt ?? key.expiresAt)),
  );
  const groups = isLookedUp ? [...new Set(keys.flatMap((key) => key.groups))].sort() : asked.groups;
  return { subject, groups, admin: keys.some(({ admin }) => admin) || hasAdminGroup(settings, groups ?? []) };
}

/** The one caller that the query describes, for `explain`. */
export async function callerAskedAbout(
  control: Control,
  policy: Policy,
  asked: Asked,
  at: number,
): Promise<Caller> {
  const { groups, admin } = await personOf(control, asked, at);
  if (asked.project !== undefined && asked.role === undefined) throw invalid("A run needs a role.");
  const caller = supposedCaller(policy, { ...asked, groups });
  if ("mistake" in caller) throw invalid(caller.mistake);
  return { ...caller, admin };
}

/** The person that the query describes and, if it names a Project, all the runs that match. For `access`. */
export async function callersAskedAbout(
  control: Control,
  policy: Policy,
  asked: Asked,
  at: number,
): Promise<Person & Pick<AccessQuery, "runs">> {
  const person = await personOf(control, asked, at);
  const runs = asked.project === undefined ? undefined : supposedRuns(policy, asked.project, asked);
  if (runs && "mistake" in runs) throw invalid(runs.mistake);
  return { ...person, runs };
}
