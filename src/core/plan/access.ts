// `toolgrant access`: who may call what.
import { sortedBy } from "../collections.ts";
import type { Audience } from "../policy/audience.ts";
import { issuerOfName } from "../policy/claims.ts";
import { audiencesOverlap } from "../policy/compare-audiences.ts";
import { describeApprovalAndRate, describeRule } from "../policy/describe.ts";
import { mayStartRun } from "../policy/projects.ts";
import type { Permit, Policy, ToolPolicy } from "../policy/snapshot.ts";
import { toolSpellings } from "../policy/tool-names.ts";
import type { AccessRow, PermitSummary } from "./access-format.ts";
import { findHoldOnAccess, findHoldOnSubject } from "./holds.ts";
import { describeProviders } from "./providers.ts";

export interface AccessQuery {
  /** Hold targets, such as `grant/payments`. */
  holds: Iterable<string>;
  /** Epoch milliseconds. */
  at: number;
  /** In any of its spellings. */
  tool?: string | undefined;
  /** List only what this subject may call, as a member of `groups` and no others. */
  subject?: string | undefined;
  /** Without `subject`: list only what any member of these groups may call. */
  groups?: readonly string[] | undefined;
  /** List only what runs in this audience may call. */
  runs?: Audience | undefined;
  /** The subject is an administrator, who may start any run. */
  admin?: boolean | undefined;
  /** Also list what is held, expired or disabled, and flag it. */
  inactive?: boolean | undefined;
}

/** Who may call what: one row for each Grant and tool. */
export function listAccess(policy: Policy, query: AccessQuery): AccessRow[] {
  const holds = new Set(query.holds);
  const asked = { ...queriedAudience(query), ...query.runs };
  const tools = [...policy.connectors.values()].flatMap((connector) => [...connector.tools.values()]);
  const named = tools.filter((tool) => query.tool === undefined || toolSpellings(tool).includes(query.tool));

  return sortedBy(named, (tool) => `${tool.connector.name} ${tool.name}`).flatMap((tool) =>
    tool.permits.flatMap((permit): AccessRow[] => {
      const { to } = permit.grant.spec;
      if (!audiencesOverlap(to, { project: to.project, ...asked }) || !canStartRun(policy, to, query))
        return [];
      const who = withoutHeldSubjects(to, holds);
      const held =
        findHoldOnAccess(holds, tool, permit, query.subject === undefined ? who : asked) !== undefined;
      const inactive = whyInactive(tool, permit, query.at) ?? (held ? "held" : undefined);
      if (inactive !== undefined && !query.inactive) return [];
      return [{ ...toolFields(tool), who, ...summarisePermit(permit, tool), ...(inactive && { inactive }) }];
    }),
  );
}

export function toolFields(tool: ToolPolicy): Pick<AccessRow, "connector" | "tool" | "effect"> {
  return { connector: tool.connector.name, tool: tool.name, effect: tool.reviewed.effect };
}

export function summarisePermit({ grant, rules }: Permit, tool: ToolPolicy): PermitSummary {
  const { expires } = grant.spec;
  return {
    grant: grant.metadata.name,
    rules: [
      ...rules.map(({ path, rule }) => describeRule(path, rule)),
      ...describeProviders(tool),
      ...describeApprovalAndRate(grant),
    ],
    ...(expires !== undefined && { expires }),
  };
}

function queriedAudience({ subject, groups }: AccessQuery): Audience {
  if (subject !== undefined) return { subjects: [subject], groups: [...(groups ?? [])] };
  return groups === undefined ? {} : { subjects: [], groups: [...groups] };
}

/** A Grant to runs counts as a person's access only if that person may start such a run. */
function canStartRun({ projects }: Policy, { project, roles = [] }: Audience, query: AccessQuery): boolean {
  if (project === undefined || query.admin || (query.subject ?? query.groups) === undefined) return true;
  const { subject = "", groups = [] } = query;
  const caller = { subject, groups, issuer: issuerOfName(subject || (groups[0] ?? "")) };
  return roles.some((name) => {
    const role = projects.get(project)?.spec.roles[name];
    return role !== undefined && (query.runs?.roles?.includes(name) ?? true) && mayStartRun(role, caller);
  });
}

/** Leaves held subjects out of the audience. If all are held it keeps them, and the whole row is marked as held. */
function withoutHeldSubjects(to: Audience, holds: ReadonlySet<string>): Audience {
  const subjects = to.subjects?.filter((subject) => !findHoldOnSubject(holds, subject)) ?? [];
  return subjects.length === 0 ? to : { ...to, subjects };
}

function whyInactive(tool: ToolPolicy, permit: Permit, at: number): AccessRow["inactive"] {
  if (permit.expiresAt <= at) return "expired";
  return tool.connector.manifest.spec.enabled ? undefined : "disabled";
}
