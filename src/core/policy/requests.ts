// Access on request: which Grants a person may ask for. `decide` says what an approved request allows.
import { memoize } from "../collections.ts";
import { matchingRepositories } from "../manifest/repository.ts";
import { type Audience, reaches } from "./audience.ts";
import { mayStartRun } from "./projects.ts";
import type { Caller, GrantPolicy, Policy, ToolPolicy } from "./snapshot.ts";

/** `repository` is the claim of a CI job's token. */
type Requester = Caller & { repository?: string | undefined };

const grantsByName = memoize(
  ({ grants }: Policy) => new Map(grants.map((one) => [one.grant.metadata.name, one])),
);

export function findGrant(policy: Policy, name: string): GrantPolicy | undefined {
  return grantsByName(policy).get(name);
}

export const hasPermitOnRequest = memoize(({ permits }: ToolPolicy) =>
  permits.some(({ onRequest }) => onRequest),
);

/** Whether the audience has this caller, who is not a run, or else a run that it could start. */
export function reachesRequester({ projects }: Policy, to: Audience, caller: Requester): boolean {
  if (to.project === undefined) return reaches(to, caller);
  const project = projects.get(to.project);
  if (project === undefined) return false;
  const { subjects, groups, roles = [], repository } = to;
  const isItsRepository =
    caller.repository === undefined ||
    matchingRepositories(project, caller.repository).some(({ key }) => key === (repository ?? key));
  const mayStart = Object.entries(project.spec.roles).some(
    ([name, role]) => roles.includes(name) && (caller.admin || mayStartRun(role, caller)),
  );
  return isItsRepository && mayStart && reaches({ subjects, groups, everyone: true }, caller);
}
