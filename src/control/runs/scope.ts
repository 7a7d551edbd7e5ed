// Which project, repository and role a dispatcher may give a run.
import { Fault } from "../../core/fault.ts";
import { ownValue } from "../../core/json.ts";
import type { Project } from "../../core/manifest/manifest.ts";
import {
  findRepository,
  matchesRepository,
  matchingRepositories,
  type ProjectRepository,
} from "../../core/manifest/repository.ts";
import { mayStartRun } from "../../core/policy/projects.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Mandate } from "../../io/postgres/tables/runs.ts";
import type { Actor } from "../identity/actor.ts";

const STARTED_BY = "A role's `startedBy`, in the Project, says who may.";

export function forbidden(message: string, hint: string): Fault {
  return new Fault("forbidden", message, hint);
}

/**
 * The Project, and the roles that the actor may start in it. Only an administrator is told whether a Project
 * exists; others get `forbidden` either way.
 */
export function dispatcherMandate(
  policy: Policy,
  name: string,
  actor: Actor,
): { project: Project; mandate: Mandate } {
  const project = policy.projects.get(name);
  const roles = Object.entries(project?.spec.roles ?? {})
    .filter(([, role]) => actor.admin || mayStartRun(role, actor))
    .map(([role]) => role);
  if (project && roles.length > 0) return { project, mandate: { roles, repository: actor.repository } };
  if (!actor.admin) {
    throw forbidden(`${quoted(actor.subject)} may not start runs in a Project ${quoted(name)}.`, STARTED_BY);
  }
  throw new Fault(
    "not_found",
    `No Project ${quoted(name)} is applied.${didYouMean(name, policy.projects.keys())}`,
    "Write one, and apply or merge it.",
  );
}

export function assertRole({ metadata, spec }: Project, role: string, mandate?: Mandate): void {
  const roles = Object.keys(spec.roles);
  if (!roles.includes(role)) {
    const message = `Project ${quoted(metadata.name)} has no role ${quoted(role)}.${didYouMean(role, roles)}`;
    throw new Fault("invalid_input", message, `Its roles are ${roles.join(", ")}.`);
  }
  if (mandate && !mandate.roles.includes(role)) {
    throw forbidden(`You may not start a run as ${quoted(role)}.`, STARTED_BY);
  }
}

function namedRepository(project: Project, typed: string | undefined): ProjectRepository {
  const { repositories } = project.spec;
  const keys = Object.keys(repositories);
  const text = typed ?? (keys.length === 1 ? keys[0] : undefined);
  const found = text === undefined ? undefined : findRepository(project, text);
  if (found) return found;
  const where = `Project ${quoted(project.metadata.name)}`;
  const message =
    text === undefined || ownValue(repositories, text)
      ? `A run is bound to one repository, and ${text === undefined ? where : quoted(text)} has several.`
      : `${where} has no repository ${quoted(text)}.${didYouMean(text, keys)}`;
  throw new Fault("invalid_input", message, "Name one by its key in the Project, or as OWNER/NAME.");
}

function claimedRepository(project: Project, typed: string | undefined, claim: string): ProjectRepository {
  const matches = matchingRepositories(project, claim);
  // A repository claim is only OWNER/NAME, so it is ambiguous if the Project has that name on several hosts.
  const isUnambiguous = matches.every(({ host }) => host === matches[0]?.host);
  const named = typed === undefined ? undefined : findRepository(project, typed);
  const isMeant = (match: ProjectRepository): boolean =>
    typed === undefined || match.key === typed || (named !== undefined && matchesRepository(match, named));
  const found = isUnambiguous
    ? (matches.find(({ key }) => key === typed) ?? matches.find(isMeant))
    : undefined;
  if (found) return found;
  const where = `Project ${quoted(project.metadata.name)}`;
  if (!isUnambiguous)
    throw forbidden(`${where} has ${quoted(claim)} on several hosts.`, "Give each host a Project.");
  throw forbidden(
    `The token is for the repository ${quoted(claim)}, ${matches.length === 0 ? `which ${where} does not have` : "and reaches no other"}.`,
    matches.length === 0 ? "Add it to the Project's `repositories`." : "Leave the repository out.",
  );
}

/**
 * The repository of a new run. If the dispatcher's token has a repository claim, it must be that one, even for an
 * administrator.
 */
export function repositoryFor(
  project: Project,
  typed: string | undefined,
  { repository }: Mandate,
): ProjectRepository {
  return repository === undefined
    ? namedRepository(project, typed)
    : claimedRepository(project, typed, repository);
}

export function assertSameRepository(
  project: Project,
  typed: string | undefined,
  parent: ProjectRepository,
): void {
  if (typed === undefined || typed === parent.key) return;
  const named = findRepository(project, typed);
  if (named && matchesRepository(parent, named)) return;
  throw forbidden("A child run has its parent's repository.", "Leave the repository out.");
}
