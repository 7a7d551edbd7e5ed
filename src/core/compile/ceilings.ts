// Checks that each tool of each Grant in a team's folder is no wider than one ceiling of each Boundary over it.
import { appendTo, memoize } from "../collections.ts";
import { digestOf } from "../digest.ts";
import type { FieldPath } from "../manifest/diagnostics.ts";
import type { Boundary, Ceiling, Connector, Grant, GrantedTool } from "../manifest/manifest.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { toolConstraintsOf } from "../manifest/templates/constraints.ts";
import type { Rate } from "../manifest/values.ts";
import { callsWithin } from "../policy/approval-and-rate.ts";
import { audienceCovers } from "../policy/compare-audiences.ts";
import { type Restrictions, restrictionsCover, writtenRestrictions } from "../policy/restrictions.ts";
import type { Policy } from "../policy/snapshot.ts";
import { withTemplateRules } from "../policy/template-rules.ts";
import { quoted } from "../text/escape.ts";
import { formatCount, truncatedList } from "../text/format.ts";
import { type Excess, excessesOver } from "./excesses.ts";
import type { DiagnosticReport } from "./report.ts";
import type { Teams } from "./teams.ts";

/** One tool of one ceiling. */
interface CeilingTool {
  ceiling: Ceiling;
  index: number;
  written: Restrictions;
}

/** How much of one ceiling's rate its Grants have taken, in calls for each of its windows. */
interface RateUse {
  grants: Set<string>;
  /** By Grants that name no subjects. Git does not say who is in a group, so one caller may have them all. */
  byAnybody: number;
  bySubject: Map<string, number>;
  mostByOneSubject: number;
}

interface CeilingCheck {
  connectorsByReview: ReadonlyMap<string, Connector>;
  rateUse: Map<Ceiling, RateUse>;
}

const toolKey = (review: string, tool: string): string => `${review}/${tool}`;

/** Ceilings with no rate come first, since a Grant that fits one of those needs no share of a rate. */
const ceilingsByTool = memoize(({ spec }: Boundary): ReadonlyMap<string, CeilingTool[]> => {
  const byTool = new Map<string, CeilingTool[]>();
  const unratedFirst = [...spec.ceilings.entries()].sort(
    ([, a], [, b]) => Number("rate" in a) - Number("rate" in b),
  );
  for (const [index, ceiling] of unratedFirst) {
    for (const tool of ceiling.tools)
      appendTo(byTool, toolKey(ceiling.review, tool.name), {
        ceiling,
        index,
        written: writtenRestrictions(ceiling, tool),
      });
  }
  return byTool;
});

export function ceilingsOfTool(boundary: Boundary, review: string, tool: string): readonly CeilingTool[] {
  return ceilingsByTool(boundary).get(toolKey(review, tool)) ?? [];
}

/** A Grant's own rule replaces a template's default, so it can be wider than a ceiling that has no rule at all. */
function withTemplate(
  check: CeilingCheck,
  { review, to }: Ceiling,
  tool: string,
  written: Restrictions,
): Restrictions {
  const connector = check.connectorsByReview.get(review);
  const constraints = connector?.spec.template === undefined ? undefined : toolConstraintsOf(connector, tool);
  if (constraints === undefined) return written;
  return { ...written, rules: withTemplateRules(constraints, written.rules, to.project !== undefined) };
}

/** Each Grant has a counter of its own, so the rates of those that one caller may have must add up within the ceiling's. */
function takeRateShare(
  check: CeilingCheck,
  ceiling: Ceiling,
  limit: Rate,
  { metadata, spec }: Grant,
  rate: Rate,
): boolean {
  const use = check.rateUse.get(ceiling) ?? {
    grants: new Set(),
    byAnybody: 0,
    bySubject: new Map(),
    mostByOneSubject: 0,
  };
  check.rateUse.set(ceiling, use);
  if (use.grants.has(metadata.name)) return true;
  const calls = callsWithin(rate, limit.window);
  const { subjects } = spec.to;
  const taken =
    subjects?.reduce((most, one) => Math.max(most, use.bySubject.get(one) ?? 0), 0) ?? use.mostByOneSubject;
  if (use.byAnybody + taken + calls > limit.calls) return false;

  use.grants.add(metadata.name);
  if (subjects === undefined) use.byAnybody += calls;
  else use.mostByOneSubject = Math.max(use.mostByOneSubject, taken + calls);
  for (const one of subjects ?? []) use.bySubject.set(one, (use.bySubject.get(one) ?? 0) + calls);
  return true;
}

function fitsCeiling(
  check: CeilingCheck,
  grant: Grant,
  tool: string,
  own: Restrictions,
  { ceiling, written }: CeilingTool,
): boolean {
  return (
    audienceCovers(ceiling.to, grant.spec.to) &&
    restrictionsCover(withTemplate(check, ceiling, tool, written), own) &&
    (!written.rate || !own.rate || takeRateShare(check, ceiling, written.rate, grant, own.rate))
  );
}

function sharedRateExcess(check: CeilingCheck, ceiling: Ceiling): Excess {
  const { grants = new Set<string>() } = check.rateUse.get(ceiling) ?? {};
  const [first = ""] = grants;
  const others =
    quoted(first) + (grants.size > 1 ? ` and ${formatCount(grants.size - 1, "more Grant")}` : "");
  return { path: ["rate"], demand: `a rate that, added to that of ${others}, is at most ${ceiling.rate}` };
}

/** Says why a tool that fits no ceiling does not, by the ceiling that it exceeds in the fewest ways. */
function describeMisfit(
  check: CeilingCheck,
  { spec }: Grant,
  tool: string,
  own: Restrictions,
  boundary: ParsedManifest<Boundary>,
): { path: FieldPath; reason: string } {
  const placeOf = (index: number): string => {
    const { file, line } = boundary.locate(["spec", "ceilings", index]);
    return `${file}:${line}`;
  };
  const [closest] = ceilingsOfTool(boundary.manifest, spec.review, tool)
    .map(({ ceiling, index, written }) => {
      const excesses = excessesOver(ceiling, withTemplate(check, ceiling, tool, written), spec.to, own);
      return { ceiling, index, excesses };
    })
    .sort((a, b) => a.excesses.length - b.excesses.length);
  if (closest !== undefined) {
    const [first = sharedRateExcess(check, closest.ceiling), ...others] = closest.excesses;
    const demands = [first, ...others].map(({ demand }) => demand).join("; and ");
    return { path: first.path, reason: `The closest ceiling (${placeOf(closest.index)}) needs ${demands}.` };
  }
  const { ceilings } = boundary.manifest.spec;
  const index = ceilings.findIndex(({ review }) => review === spec.review);
  const listed = ceilings[index]?.tools.map(({ name }) => quoted(name));
  const reason = listed
    ? `No ceiling has that tool. The closest (${placeOf(index)}) has ${truncatedList(listed, 5)}.`
    : `No ceiling has any tool of Review ${quoted(spec.review)}.`;
  return { path: ["tools", tool], reason };
}

function checkTool(
  check: CeilingCheck,
  grant: ParsedManifest<Grant>,
  tool: GrantedTool,
  boundary: ParsedManifest<Boundary>,
  report: DiagnosticReport,
): boolean {
  const { manifest } = grant;
  const { spec, metadata } = manifest;
  const own = withTemplate(check, spec, tool.name, writtenRestrictions(spec, tool));
  const candidates = ceilingsOfTool(boundary.manifest, spec.review, tool.name);
  if (candidates.some((one) => fitsCeiling(check, manifest, tool.name, own, one))) return true;
  const { path, reason } = describeMisfit(check, manifest, tool.name, own, boundary);
  const isWritten =
    String(path[0]) in spec && !(path[0] === "arguments" && !(String(path[1]) in spec.arguments));
  const message = `Grant ${quoted(metadata.name)} gives ${quoted(tool.name)} beyond Boundary ${quoted(boundary.manifest.metadata.name)}. ${reason} Narrow the Grant, or ask for a wider ceiling.`;
  report.error(grant, ["spec", ...(isWritten ? path : ["tools", tool.name])], "outside_boundary", message);
  return false;
}

/**
 * The Grants that have been found to fit a Boundary, each with the digest of its Connector, whose template adds rules.
 * A controller keeps the parsed objects of unchanged files, so a commit pays only for the Grants that it affects.
 */
const knownFits = memoize((_: Boundary) => new WeakMap<Grant, string>());

const connectorDigest = memoize((connector: Connector) => digestOf(connector));

function checkGrant(
  check: CeilingCheck,
  grant: ParsedManifest<Grant>,
  boundary: ParsedManifest<Boundary>,
  report: DiagnosticReport,
): void {
  const { review, tools, rate } = grant.manifest.spec;
  const connector = check.connectorsByReview.get(review);
  const digest = connector === undefined ? "" : connectorDigest(connector);
  const known = knownFits(boundary.manifest);
  if (known.get(grant.manifest) === digest) return;
  const fits = tools.map((tool) => checkTool(check, grant, tool, boundary, report));
  // Whether a rate fits also depends on the other Grants that share the ceiling's.
  if (rate === undefined && fits.every(Boolean)) known.set(grant.manifest, digest);
}

/** Where Grants together exceed a ceiling's rate, the error falls on those that come later in `grants`. */
export function checkCeilings(
  grants: readonly ParsedManifest<Grant>[],
  teams: Teams,
  policy: Policy,
  report: DiagnosticReport,
): void {
  const connectorsByReview = new Map<string, Connector>();
  for (const { review, manifest } of policy.connectors.values())
    if (review) connectorsByReview.set(review.manifest.metadata.name, manifest);
  const check: CeilingCheck = { connectorsByReview, rateUse: new Map() };
  for (const grant of grants) {
    for (const boundary of teams.boundariesOver(grant.file)) checkGrant(check, grant, boundary, report);
  }
}
