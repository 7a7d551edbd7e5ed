// Parses and matches the URLs of a Project's repositories: the code that agents work on, not the config
// repository.
import { sortedBy } from "../collections.ts";
import type { Project } from "./manifest.ts";

/** One concrete repository of a Project. */
export interface ProjectRepository {
  /** Its key in the Project's `repositories`. */
  key: string;
  host: string;
  /** All of the path but its last part: `acme`, or `acme/platform` in a subgroup. */
  owner: string;
  name: string;
}

type RepositoryLocation = Omit<ProjectRepository, "key">;

const SEGMENT = "(?!\\.+(?:/|$))[\\w.-]+";
const REPOSITORY_URL = new RegExp(
  `^https://([a-z0-9.-]+(?::\\d{1,5})?)/(${SEGMENT}(?:/${SEGMENT})*)/((?!\\.+/?$)[\\w.-]*\\*?[\\w.-]*)$`,
  "i",
);
const MAX_URL_LENGTH = 512;

/** Parses `https://HOST/OWNER/NAME`, where NAME may contain one `*`. Returns undefined for any other URL. */
export function parseRepositoryUrl(url: string): RepositoryLocation | undefined {
  if (url.length > MAX_URL_LENGTH) return undefined;
  const [, host, owner, name] = REPOSITORY_URL.exec(url.replace(/(\.git)?\/?$/, "")) ?? [];
  return host && owner && name ? { host: host.toLowerCase(), owner, name } : undefined;
}

export function formatRepositoryUrl({ host, owner, name }: RepositoryLocation): string {
  return `https://${host}/${owner}/${name}`;
}

/** Whether a repository matches a pattern. Case is ignored, as git hosts ignore it in owners and names. */
export function matchesRepository(pattern: RepositoryLocation, concrete: RepositoryLocation): boolean {
  const [start = "", end] = pattern.name.toLowerCase().split("*");
  const name = concrete.name.toLowerCase();
  const nameMatches =
    end === undefined ? name === start : name.startsWith(start) && name.slice(start.length).endsWith(end);
  const ownerMatches =
    pattern.host === concrete.host && pattern.owner.toLowerCase() === concrete.owner.toLowerCase();
  return ownerMatches && nameMatches && !name.includes("*");
}

function declaredRepositories({ spec }: Project): ProjectRepository[] {
  return Object.entries(spec.repositories).flatMap(([key, { url }]) => {
    const location = parseRepositoryUrl(url);
    return location ? [{ key, ...location }] : [];
  });
}

/**
 * The Project's repositories that match `OWNER/NAME` or a URL, with any `*` replaced by the given name. Exact
 * matches come before patterns.
 */
export function matchingRepositories(project: Project, text: string): ProjectRepository[] {
  const rank = ({ key, name }: ProjectRepository): string => `${Number(name.includes("*"))}${key}`;
  return sortedBy(declaredRepositories(project), rank).flatMap((entry) => {
    const given = parseRepositoryUrl(text.startsWith("https://") ? text : `https://${entry.host}/${text}`);
    if (given === undefined || !matchesRepository(entry, given)) return [];
    return [entry.name.includes("*") ? { ...entry, name: given.name } : entry];
  });
}

/**
 * Finds a repository by its key in the Project, unless that entry is a pattern, or else by `OWNER/NAME` or
 * URL.
 */
export function findRepository(project: Project, text: string): ProjectRepository | undefined {
  const keyed = declaredRepositories(project).find(({ key, name }) => key === text && !name.includes("*"));
  return keyed ?? matchingRepositories(project, text)[0];
}
