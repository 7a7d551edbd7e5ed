// What Projects say about runs: their roles and repositories, and who may start them.

import { memoize } from "../collections.ts";
import { ownValue } from "../json.ts";
import type { Project, ProjectRole } from "../manifest/manifest.ts";
import {
  findRepository,
  formatRepositoryUrl,
  matchesRepository,
  parseRepositoryUrl,
} from "../manifest/repository.ts";
import type { RunSummary } from "./format.ts";
import type { Caller, Policy, RunScope } from "./snapshot.ts";

const repositoryPattern = memoize((entry: { url: string }) => parseRepositoryUrl(entry.url));

/** The roles that have the `external_mcp` capability, without which a run can call no tool. */
export function capableRoles({ spec }: Project): string[] {
  return Object.keys(spec.roles).filter((role) => spec.roles[role]?.capabilities.includes("external_mcp"));
}

export function roleOfRun(policy: Policy, { project, role }: RunScope): ProjectRole | undefined {
  return ownValue(policy.projects.get(project)?.spec.roles, role);
}

/** Whether the Project still has the run's repository, under the same key. */
export function isInProject(policy: Policy, { project, repository }: RunScope): boolean {
  if (repository === undefined) return true;
  const entry = ownValue(policy.projects.get(project)?.spec.repositories, repository.key);
  const pattern = entry && repositoryPattern(entry);
  return pattern !== undefined && matchesRepository(pattern, repository);
}

/**
 * Whether the role's `startedBy` lets this caller start a run: every given field must match. Administrators need
 * not pass this check.
 */
export function mayStartRun({ startedBy }: ProjectRole, { subject, groups, issuer }: Caller): boolean {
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
  const repository = findRepository(project, formatRepositoryUrl(run.repository)) ?? run.repository;
  return {
    ...caller,
    run: { ...run, repository, parent: run.parent && asIfStartedUnder(policy, run.parent) },
  };
}

/** The subject who started the root run. For a caller that is not a run, its own subject. */
export function dispatcherOf(caller: Caller): string {
  return caller.run?.parent ? dispatcherOf(caller.run.parent) : caller.subject;
}

export function summariseRun({ project, repository, role, stage }: RunScope): RunSummary {
  return { project, repository: repository?.key ?? null, role, stage: stage || null };
}
