import { own } from "../json.ts";
import type { Project, Role } from "../manifest/manifest.ts";
import { findRepository, fits, placeOf, urlOf } from "../manifest/repository.ts";
import { memoize } from "../memoize.ts";
import type { Caller, Policy, RunScope } from "./snapshot.ts";

const patternOf = memoize((entry: { url: string }) => placeOf(entry.url));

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
  const pattern = entry && patternOf(entry);
  return pattern !== undefined && fits(pattern, repository);
}

/** Administrators aside. Every given field must match. */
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

/** The same run, had it been started under these manifests, where its repository may have another key. */
export function startedAgain(policy: Policy, caller: Caller): Caller {
  const { run } = caller;
  const project = run && policy.projects.get(run.project);
  if (run?.repository === undefined || project === undefined) return caller;
  const repository = findRepository(project, urlOf(run.repository)) ?? run.repository;
  return { ...caller, run: { ...run, repository, parent: run.parent && startedAgain(policy, run.parent) } };
}

/** Whoever started the root run; outside a run, the caller. */
export function dispatcherOf(caller: Caller): string {
  return caller.run?.parent ? dispatcherOf(caller.run.parent) : caller.subject;
}
