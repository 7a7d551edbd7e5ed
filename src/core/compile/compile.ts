import { compareStrings } from "../collections.ts";
import { type Diagnostic, errorsOf, fieldMessage } from "../manifest/diagnostics.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import type { ParsedFile, ParsedManifest } from "../manifest/parsed-file.ts";
import type { OperatorProfile } from "../manifest/templates/template.ts";
import { buildPolicy } from "../policy/build.ts";
import type { Policy } from "../policy/snapshot.ts";
import { formatCount } from "../text/format.ts";
import { checkBypasses } from "./bypass.ts";
import { checkCallerNames } from "./caller-names.ts";
import { checkCallers } from "./callers.ts";
import { checkCeilings } from "./ceilings.ts";
import { checkClientLimits } from "./client-limits.ts";
import { ceilingsAsGrants, checkGrants } from "./grants.ts";
import { createRegistry } from "./registry.ts";
import { createDiagnosticReport, type DiagnosticReport, type ObjectError } from "./report.ts";
import { checkReviews } from "./reviews.ts";
import { checkRuleClaims } from "./rule-claims.ts";
import { checkSinkCount, checkSinks } from "./sinks.ts";
import { strictViolations } from "./strict.ts";
import {
  checkBoundaryPaths,
  findTeams,
  inOrderOfPrecedence,
  type LiveObjects,
  rejectMisplaced,
  type Teams,
} from "./teams.ts";
import { resolveTemplates } from "./templates.ts";
import { runTests } from "./tests.ts";

export interface CompiledConfig {
  valid: boolean;
  /**
   * In file order, with those in teams' folders last, and templates resolved into their Connectors. Of two objects
   * with the same kind and name, only the first is here.
   */
  objects: ParsedManifest[];
  /** Sorted by file, line and column. */
  diagnostics: Diagnostic[];
  /** The errors that were not found while parsing, each with its object. */
  objectErrors: ObjectError[];
  policy: Policy;
  teams: Teams;
  /** The files as parsed, with templates not resolved. An edit must start from these. */
  files: readonly ParsedFile[];
  profile: OperatorProfile;
}

/** A tolerated error does not count, since it leaves no object missing. */
function hasErrors({ diagnostics, objectErrors }: DiagnosticReport): boolean {
  return errorsOf(diagnostics).length > objectErrors.filter(({ tolerated }) => tolerated).length;
}

export function compareDiagnostics(a: Diagnostic, b: Diagnostic): number {
  return compareStrings(a.file, b.file) || a.line - b.line || a.column - b.column;
}

/** Checks the references between objects, builds the policy, and runs the Tests against it. */
function linkObjects(
  files: readonly ParsedFile[],
  { profile, teams, live }: { profile: OperatorProfile; teams: Teams; live: LiveObjects },
  report: DiagnosticReport,
): Pick<CompiledConfig, "objects" | "policy"> {
  const objects = files.flatMap((file) => file.objects);
  const excess = objects[FIXED_LIMITS.objects];
  if (excess !== undefined) {
    const message = `This is past the limit of ${formatCount(FIXED_LIMITS.objects, "object")}. Merge Grants that differ only in "to".`;
    report.error(excess, [], "too_many_objects", message);
    return { objects, policy: buildPolicy([]) };
  }

  const registry = createRegistry(files, inOrderOfPrecedence(objects, teams, live), report);
  const grants = [...registry.all("Grant"), ...teams.boundaries.flatMap(ceilingsAsGrants)];
  const partial = files.flatMap(({ partialGrants = [] }) => partialGrants);
  checkGrants([...grants, ...partial], registry, checkReviews(registry, report), report);
  checkCallers(grants, registry, report);
  checkSinkCount(registry, report);
  const policy = buildPolicy(registry.objects.map(({ manifest }) => manifest));
  checkBoundaryPaths(files, teams, report);
  checkCeilings(registry.all("Grant"), teams, policy, report);
  // An object with an error is missing from the registry, and its name, prefix or claims would be taken for a mistake.
  if (!hasErrors(report)) {
    checkCallerNames(registry, report);
    checkRuleClaims(policy, registry, report);
    checkSinks(registry, profile, report);
  }
  checkBypasses(policy, registry, report);
  checkClientLimits(policy, registry, report);
  // If an object is missing or invalid, a failing Test would only repeat that error.
  if (!hasErrors(report)) runTests(registry, policy, teams, report);
  return { objects: registry.objects, policy };
}

function checkStrict(objects: readonly ParsedManifest[], report: DiagnosticReport): void {
  for (const object of objects) {
    for (const violation of strictViolations(object.manifest))
      report.error(object, violation.path, violation.code, fieldMessage(violation));
  }
}

/**
 * Combines parsed files into a policy. It runs the checks that span objects and the Tests, and collects every
 * diagnostic. `live` only decides which of two objects in conflict gets the error.
 */
export function compile(
  files: readonly ParsedFile[],
  profile: OperatorProfile,
  live: LiveObjects = new Map(),
): CompiledConfig {
  const report = createDiagnosticReport(files.flatMap((file) => file.diagnostics));
  const ordered = files.toSorted((a, b) => compareStrings(a.file, b.file));
  const teams = findTeams(ordered, live);
  const resolved = resolveTemplates(rejectMisplaced(ordered, teams, report), profile, report);
  const { objects, policy } = linkObjects(resolved, { profile, teams, live }, report);
  if (profile.strict) checkStrict(objects, report);
  return {
    valid: errorsOf(report.diagnostics).length === 0,
    objects,
    diagnostics: report.diagnostics
      .filter(({ code }) => !(profile.allowHttp && code === "plain_http"))
      .sort(compareDiagnostics),
    objectErrors: report.objectErrors,
    policy,
    teams,
    files,
    profile,
  };
}
