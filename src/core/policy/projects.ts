// What Projects say about runs: their roles and repositories, and who may start them.
import { own } from "../json.ts";
import type { Project, Role } from "../manifest/manifest.ts";
import { findRepository, fits, placeOf, urlOf } from "../manifest/repository.ts";
import { memoize } from "../memoize.ts";
import type { RunSummary } from "./format.ts";
import type { Caller, Policy, RunScope } from "./snapshot.ts";

const repositoryPattern = memoize((entry: { url: string }) => placeOf(entry.url));

/** The roles that have the `external_mcp` capability, without which a run can call no tool. */
export function capableRoles({ spec }: Project): string[] {
  return Object.keys(spec.roles).filter((role) => spec.roles[role]?.capabilities.includes("external_mcp"));
}

export function roleOf(policy: Policy, { project, role }: RunScope): Role | undefined {
  return own(policy.projects.get(project)?.spec.roles, role);
}

/** Whether the Project still has the run's repository, under the same key. */
export function isInProject(policy: Policy, { project, repository }: RunScope): boolean {
  if (repository === undefined) return true;
  const entry = own(policy.projects.get(project)?.spec.repositories, repository.key);
  const pattern = entry && repositoryPattern(entry);
  return pattern !== undefined && fits(pattern, repository);
}

/**
 * Whether the role's `startedBy` lets this caller start a run: every given field must match. Administrators need
 * not pass this check.
 */
export function mayStart({ startedBy }: Role, { subject, groups, issuer }: Caller): boolean {
  if (startedBy === undefined) return false;
  return (
    (startedBy.subjects?.includes(subject) ?? true) &&
    (startedBy.groups?.some((group) => groups.includes(group)) ?? true) &&
    (startedBy.issuers?.includes(issuer ?? "") ?? true)
  );
}

/** A caller, then the run that started it, and so on up to the root. */
export function lineageOf(caller: Caller): Caller[] {
  return caller.run?.parent ? [caller, ...lineageOf(caller.run.parent)] : [caller];
}

/** The caller as it would be if its run had started under `policy`, where its repository may have another key. */
export function asIfStartedUnder(policy: Policy, caller: Caller): Caller {
  const { run } = caller;
  const project = run && policy.projects.get(run.project);
  if (run?.repository === undefined || project === undefined) return caller;
  const repository = findRepository(project, urlOf(run.repository)) ?? run.repository;
  return {
    ...caller,
    run: { ...run, repository, parent: run.parent && asIfStartedUnder(policy, run.parent) },
  };
}

/** The subject who started the root run. For a caller that is not a run, its own subject. */
export function dispatcherOf(caller: Caller): string {
  return caller.run?.parent ? dispatcherOf(caller.run.parent) : caller.subject;
}

export function summaryOf({ project, repository, role, stage }: RunScope): RunSummary {
  return { project, repository: repository?.key ?? null, role, stage: stage || null };
}
