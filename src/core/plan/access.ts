// `toolgrant access`: who may call what.
import { sortedBy } from "../collections.ts";
import { type Audience, filterReaching } from "../policy/audience.ts";
import { issuerOfName } from "../policy/claims.ts";
import { audiencesOverlap } from "../policy/compare-audiences.ts";
import { describeApprovalAndRate, describeRule } from "../policy/describe.ts";
import { mayStartRun } from "../policy/projects.ts";
import type { Caller, Permit, Policy, ToolPolicy } from "../policy/snapshot.ts";
import { findTools } from "../policy/tool-names.ts";
import { escapeLine } from "../text/escape.ts";
import type { AccessApproval, AccessRow, PermitSummary } from "./access-format.ts";
import { findHoldOnAccess, findHoldOnSubject } from "./holds.ts";
import { describeProviders } from "./providers.ts";

/** What one key or token of a subject carries. */
export interface Membership {
  groups: readonly string[];
  /** An administrator may start any run. */
  admin?: boolean | undefined;
  keyId?: string | undefined;
}

/** A subject's approved request for a Grant. */
export interface ApprovedAccess extends AccessApproval {
  grant: string;
  subject: string;
}

export interface AccessQuery {
  /** Hold targets, such as `grant/payments`. */
  holds: Iterable<string>;
  /** Epoch milliseconds. */
  at: number;
  /** The requests that give access at that time, by Grant. */
  approved?: ReadonlyMap<string, readonly ApprovedAccess[]> | undefined;
  /** In any of its spellings. */
  tool?: string | undefined;
  /** List only what this subject may call. Without `memberships` it is in no group. */
  subject?: string | undefined;
  /** List only what a caller with one of these may call. If there is none, that is nothing. */
  memberships?: readonly Membership[] | undefined;
  /** List only what runs in this audience may call. */
  runs?: Audience | undefined;
  /** Also list what is held, expired or disabled, and flag it. */
  inactive?: boolean | undefined;
}

/** One tool of one Grant. */
interface GrantedTool extends Pick<Permit, "grant"> {
  tool: ToolPolicy;
  permit: Permit;
}

function grantedTools({ connectors }: Policy, typed: string | undefined): GrantedTool[] {
  const tools =
    typed === undefined
      ? [...connectors.values()].flatMap((connector) => [...connector.tools.values()])
      : findTools({ connectors }, typed);
  return sortedBy(tools, (tool) => `${tool.connector.name} ${tool.name}`).flatMap((tool) =>
    tool.permits.map((permit) => ({ tool, permit, grant: permit.grant })),
  );
}

/** Those of the subject that is asked about, by a key that is in the Grant's audience. With no caller asked about, everybody's. */
function approvalsOf(
  policy: Policy,
  { metadata, spec }: Permit["grant"],
  query: AccessQuery,
): ApprovedAccess[] {
  const { approved, subject: asked, memberships } = query;
  const isOfAskedKey = (keyId: string | undefined): boolean =>
    keyId === undefined ||
    memberships === undefined ||
    audienceMatcher(policy, {
      ...query,
      memberships: memberships.filter((one) => (one.keyId ?? keyId) === keyId),
    })(spec.to);
  return (approved?.get(metadata.name) ?? []).filter(
    ({ subject, keyId }) =>
      (spec.to.subjects?.includes(subject) ?? true) &&
      (asked === undefined ? memberships === undefined : subject === asked && isOfAskedKey(keyId)),
  );
}

function approvalFields(
  { tool, permit, grant }: GrantedTool,
  { grant: _grant, subject: _subject, ...approval }: ApprovedAccess,
): Pick<AccessRow, "rules" | "approval"> {
  const { id, approvedBy, until, keyId, repository } = approval;
  const only = keyId ? `, for the key ${keyId}` : repository ? `, for jobs in ${repository}` : "";
  const { onRequest: _, ...spec } = grant.spec;
  const { rules } = summarisePermit({ ...permit, grant: { ...grant, spec } }, tool);
  return {
    rules: [...rules, escapeLine(`request ${id}, approved by ${approvedBy} until ${until}${only}`)],
    approval,
  };
}

function accessRows(
  policy: Policy,
  granted: readonly GrantedTool[],
  holds: ReadonlySet<string>,
  query: AccessQuery,
): AccessRow[] {
  const { subject } = query;
  const isAsked = audienceMatcher(policy, query);
  const isSubjectHeld = subject !== undefined && findHoldOnSubject(holds, subject) !== undefined;

  function rowFor({ tool, permit }: GrantedTool, who: Audience, more: Partial<AccessRow>): AccessRow[] {
    const held = findHoldOnAccess(holds, tool, permit, who) !== undefined;
    const inactive = whyInactive(tool, permit, query.at) ?? (held ? "held" : undefined);
    if (inactive !== undefined && !query.inactive) return [];
    return [
      { ...toolFields(tool), who, ...summarisePermit(permit, tool), ...more, ...(inactive && { inactive }) },
    ];
  }

  return granted.flatMap((one): AccessRow[] => {
    const { to, onRequest } = one.grant.spec;
    if (!isAsked(to)) return [];
    // A hold on the subject stops nobody else in the Grant's audience, so the row is then about the subject alone.
    const who = isSubjectHeld ? withOnlySubject(to, subject) : withoutHeldSubjects(to, holds);
    if (onRequest === undefined) return rowFor(one, who, {});
    const approved = approvalsOf(policy, one.grant, query).flatMap((approval) =>
      rowFor(one, withOnlySubject(to, approval.subject), approvalFields(one, approval)),
    );
    return subject !== undefined && approved.length > 0
      ? approved
      : [...rowFor(one, who, { onRequest }), ...approved];
  });
}

/** Who may call what: one row for each Grant and tool, and one more for each approved request. */
export function listAccess(policy: Policy, query: AccessQuery): AccessRow[] {
  return accessRows(policy, grantedTools(policy, query.tool), new Set(query.holds), query);
}

/**
 * Returns a function that gives what `listAccess` would for one subject. It looks only at the Grants that reach the
 * subject and at those for runs, so it suits asking about everybody in turn.
 */
export function subjectAccessLister(
  policy: Policy,
  query: AccessQuery,
): (subject: string, memberships: readonly Membership[]) => AccessRow[] {
  const holds = new Set(query.holds);
  const all = grantedTools(policy, query.tool).map((granted, position) => ({ ...granted, position }));
  const forRuns = all.filter(({ grant }) => grant.spec.to.project !== undefined);
  return (subject, memberships) => {
    const reaching = filterReaching(all, { subject, groups: memberships.flatMap(({ groups }) => groups) });
    const candidates = [...reaching, ...forRuns].sort((a, b) => a.position - b.position);
    return accessRows(policy, candidates, holds, { ...query, subject, memberships });
  };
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

/** Returns a function that says whether a Grant's audience has a caller that the query asks about. */
function audienceMatcher(
  policy: Policy,
  { subject, memberships, runs }: AccessQuery,
): (to: Audience) => boolean {
  const overlaps = (to: Audience, people: Audience): boolean =>
    audiencesOverlap(to, { project: to.project, ...people, ...runs });
  if ((subject ?? memberships) === undefined) return (to) => overlaps(to, {});
  const subjects = subject === undefined ? [] : [subject];
  const callers = (memberships ?? [{ groups: [] }]).map(({ groups, admin }) => ({
    subject: subject ?? "",
    groups: [...groups],
    admin,
    issuer: issuerOfName(subject ?? groups[0] ?? ""),
  }));
  return (to) =>
    callers.some(
      (caller) => overlaps(to, { subjects, groups: caller.groups }) && canStartRun(policy, to, caller, runs),
    );
}

/** A Grant to runs counts as a person's access only if that person may start such a run. */
function canStartRun(
  { projects }: Policy,
  { project, roles = [] }: Audience,
  caller: Caller,
  asked: Audience | undefined,
): boolean {
  if (project === undefined || caller.admin) return true;
  return roles.some((name) => {
    const role = projects.get(project)?.spec.roles[name];
    return role !== undefined && (asked?.roles?.includes(name) ?? true) && mayStartRun(role, caller);
  });
}

function withOnlySubject({ everyone: _, ...to }: Audience, subject: string): Audience {
  return { ...to, subjects: [subject] };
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
