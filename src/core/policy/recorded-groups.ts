// Which of a caller's groups a receipt keeps, and what replay can know from them. A person from a large directory is
// in hundreds of groups, and few of those have a bearing on any one call.
import { memoize } from "../collections.ts";
import { digestOf } from "../digest.ts";
import type { Permit, ToolPolicy } from "./snapshot.ts";

/** Room for about twenty GUIDs. */
const MAX_GROUP_BYTES = 1_024;

export interface RecordedGroups {
  groups: string[];
  /** How many more groups the caller had. Undefined if `groups` has them all. */
  groupsOmitted?: number | undefined;
  /**
   * Set if none of the omitted groups had a bearing on the tool. It is the digest of all the groups that had, so that
   * replay can tell whether they are still the same.
   */
  toolGroupsDigest?: string | undefined;
}

interface ToolGroups {
  names: ReadonlySet<string>;
  digest: string;
}

function toolGroups(names: string[]): ToolGroups {
  const unique = new Set(names.sort());
  return { names: unique, digest: digestOf([...unique]) };
}

const NO_GROUPS = toolGroups([]);

const groupsOfKnownTool = memoize(({ permits, connector }: ToolPolicy) =>
  toolGroups([
    ...permits.flatMap(({ grant }) => grant.spec.to.groups ?? []),
    ...Object.values(connector.manifest.spec.providers ?? {}).flatMap(({ groups = [] }) => groups),
  ]),
);

/** The groups that can change a decision about the tool: those of its Grants, and of its Connector's providers. */
function groupsOf(tool: ToolPolicy | undefined): ToolGroups {
  return tool ? groupsOfKnownTool(tool) : NO_GROUPS;
}

/** As many of the first groups as fit in a receipt. */
function leadingThatFit(groups: readonly string[]): string[] {
  let bytes = 0;
  const end = groups.findIndex((group) => {
    bytes += Buffer.byteLength(group) + '"",'.length;
    return bytes > MAX_GROUP_BYTES;
  });
  return groups.slice(0, end === -1 ? undefined : end);
}

/**
 * All the groups if they fit, and otherwise those that have a bearing on the tool. If even those do not fit, the one by
 * which `permit` reaches the caller is among the kept.
 */
export function recordGroups(
  groups: readonly string[],
  tool: ToolPolicy | undefined,
  permit: Permit | undefined,
): RecordedGroups {
  const all = leadingThatFit(groups);
  if (all.length === groups.length) return { groups: all };
  const { names, digest } = groupsOf(tool);
  const bearing = new Set(groups.filter((group) => names.has(group)));
  const granted = permit?.grant.spec.to.groups?.find((group) => bearing.has(group));
  const kept = leadingThatFit(granted === undefined ? [...bearing] : [...new Set([granted, ...bearing])]);
  return {
    groups: kept.sort(),
    groupsOmitted: groups.length - kept.length,
    toolGroupsDigest: kept.length === bearing.size ? digest : undefined,
  };
}

/** The groups with a bearing on these versions of a tool, of which the receipt does not say whether the caller had them. */
export function uncertainGroups(
  { groups, groupsOmitted, toolGroupsDigest }: RecordedGroups,
  versions: readonly (ToolPolicy | undefined)[],
): string[] {
  if (groupsOmitted === undefined) return [];
  const named = versions.map(groupsOf);
  const checked = named.find(({ digest }) => digest === toolGroupsDigest)?.names;
  return named.flatMap(({ names }) =>
    [...names].filter((group) => !checked?.has(group) && !groups.includes(group)),
  );
}
