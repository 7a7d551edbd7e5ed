// Made-up snapshots and callers, for asking what would be decided when no real call is being made.
import { ownValue } from "../json.ts";
import type { Test } from "../manifest/manifest.ts";
import { findRepository, type ProjectRepository } from "../manifest/repository.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import type { Audience } from "./audience.ts";
import { issuerOfName } from "./claims.ts";
import type { Caller, Policy, Snapshot } from "./snapshot.ts";

/** A snapshot in which every upstream is as it was reviewed: for Tests, plans and replay. */
export function assumedSnapshot(policy: Policy, holdTargets: Iterable<string> = []): Snapshot {
  return {
    policy,
    holds: new Set(holdTargets),
    toolStatus: () => "confirmed",
    credentialRevision: ({ manifest, review }) =>
      manifest.spec.auth.type === "none" ? undefined : review?.manifest.spec.credentialRevision,
  };
}

interface CallerMistake {
  field: "project" | "repository" | "role";
  mistake: string;
}

type CallerDescription = Test["spec"]["caller"];

/**
 * Reports a Project, role or repository that does not exist. Otherwise a typo would get every call refused, and a
 * Test that expects refusals would pass.
 */
function findMistake(
  { projects }: Pick<Policy, "projects">,
  name: string,
  { role, repository }: CallerDescription,
): CallerMistake | undefined {
  const project = projects.get(name);
  const lacks = (field: CallerMistake["field"], typed: string, known: Iterable<string>): CallerMistake => {
    const what = field === "project" ? "There is no Project" : `Project ${quoted(name)} has no ${field}`;
    return { field, mistake: `${what} ${quoted(typed)}.${didYouMean(typed, known)}` };
  };
  if (project === undefined) return lacks("project", name, projects.keys());
  const { roles, repositories } = project.spec;
  if (role !== undefined && !ownValue(roles, role)) return lacks("role", role, Object.keys(roles));
  if (repository === undefined || ownValue(repositories, repository) || findRepository(project, repository)) {
    return undefined;
  }
  return lacks("repository", repository, Object.keys(repositories));
}

function describedRepository(
  { projects }: Pick<Policy, "projects">,
  { project = "", repository }: CallerDescription,
): ProjectRepository | undefined {
  const found = projects.get(project);
  return found && repository !== undefined ? findRepository(found, repository) : undefined;
}

/** The caller that a Test, or a question such as `explain`, describes. */
export function assumedCaller(policy: Policy, described: CallerDescription): Caller | CallerMistake {
  // An omitted subject or stage becomes "". No Grant can name that, and `${subject}` treats it as having no value.
  const { subject = "", groups = [], project, repository: typed, role = "", stage = "" } = described;
  const caller = { subject, groups, issuer: issuerOfName(subject) };
  if (project === undefined) return caller;
  const mistake = findMistake(policy, project, { ...described, role });
  if (mistake) return mistake;
  const repository = describedRepository(policy, described);
  if (typed !== undefined && repository === undefined) {
    return {
      field: "repository",
      mistake: `The repository ${quoted(typed)} is a pattern. Name one match, as OWNER/NAME.`,
    };
  }
  return { ...caller, run: { id: "", project, repository, role, stage } };
}

/** The audience of all the runs that match a question, which may leave out the repository, role or stage. */
export function assumedRuns(
  policy: Pick<Policy, "projects">,
  project: string,
  described: CallerDescription,
): Audience | CallerMistake {
  const { repository, role, stage } = described;
  return (
    findMistake(policy, project, described) ?? {
      project,
      repository: describedRepository(policy, { ...described, project })?.key ?? repository,
      roles: role === undefined ? undefined : [role],
      stages: stage === undefined ? undefined : [stage],
    }
  );
}
