import { compareStrings } from "../collections.ts";
import { type Diagnostic, fieldMessage } from "../manifest/diagnostics.ts";
import { FIXED_LIMITS } from "../manifest/limits.ts";
import type { ParsedFile, ParsedManifest } from "../manifest/parsed-file.ts";
import type { OperatorProfile } from "../manifest/templates/template.ts";
import { buildPolicy } from "../policy/build.ts";
import type { Policy } from "../policy/snapshot.ts";
import { formatCount } from "../text/format.ts";
import { checkBypasses } from "./bypass.ts";
import { checkCallerNames } from "./caller-names.ts";
import { checkCallers } from "./callers.ts";
import { checkClientLimits } from "./client-limits.ts";
import { checkGrants } from "./grants.ts";
import { createRegistry } from "./registry.ts";
import { createDiagnosticReport, type DiagnosticReport } from "./report.ts";
import { checkReviews } from "./reviews.ts";
import { checkRuleClaims } from "./rule-claims.ts";
import { checkSinkCount, checkSinks } from "./sinks.ts";
import { strictViolations } from "./strict.ts";
import { resolveTemplates } from "./templates.ts";
import { runTests } from "./tests.ts";

export interface CompiledConfig {
  valid: boolean;
  /**
   * In file order, with templates resolved into their Connectors. Of two objects with the same kind and name,
   * only the first is here.
   */
  objects: ParsedManifest[];
  /** Sorted by file, line and column. */
  diagnostics: Diagnostic[];
  policy: Policy;
  /** The files as parsed, with templates not resolved. An edit must start from these. */
  files: readonly ParsedFile[];
  profile: OperatorProfile;
}

function hasErrors({ diagnostics }: DiagnosticReport): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

export function compareDiagnostics(a: Diagnostic, b: Diagnostic): number {
  return compareStrings(a.file, b.file) || a.line - b.line || a.column - b.column;
}

/** Checks the references between objects, builds the policy, and runs the Tests against it. */
function linkObjects(
  files: readonly ParsedFile[],
  profile: OperatorProfile,
  report: DiagnosticReport,
): Pick<CompiledConfig, "objects" | "policy"> {
  const objects = files.flatMap((file) => file.objects);
  const excess = objects[FIXED_LIMITS.objects];
  if (excess !== undefined) {
    const message = `This is past the limit of ${formatCount(FIXED_LIMITS.objects, "object")}. Merge Grants that differ only in "to".`;
    report.error(excess, [], "too_many_objects", message);
    return { objects, policy: buildPolicy([]) };
  }

  const registry = createRegistry(files, report);
  const grants = [...registry.all("Grant"), ...files.flatMap(({ partialGrants = [] }) => partialGrants)];
  checkGrants(grants, registry, checkReviews(registry, report), report);
  checkCallers(registry, report);
  checkSinkCount(registry, report);
  const policy = buildPolicy(registry.objects.map(({ manifest }) => manifest));
  // An object with an error is missing from the registry, and its name, prefix or claims would be taken for a mistake.
  if (!hasErrors(report)) {
    checkCallerNames(registry, report);
    checkRuleClaims(policy, registry, report);
    checkSinks(registry, profile, report);
  }
  checkBypasses(policy, registry, report);
  checkClientLimits(policy, registry, report);
  // If an object is missing or invalid, a failing Test would only repeat that error.
  if (!hasErrors(report)) runTests(registry.all("Test"), policy, report);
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
 * diagnostic.
 */
export function compile(files: readonly ParsedFile[], profile: OperatorProfile): CompiledConfig {
  const report = createDiagnosticReport(files.flatMap((file) => file.diagnostics));
  const ordered = files.toSorted((a, b) => compareStrings(a.file, b.file));
  const { objects, policy } = linkObjects(resolveTemplates(ordered, profile, report), profile, report);
  if (profile.strict) checkStrict(objects, report);
  return {
    valid: !hasErrors(report),
    objects,
    diagnostics: report.diagnostics
      .filter(({ code }) => !(profile.allowHttp && code === "plain_http"))
      .sort(compareDiagnostics),
    policy,
    files,
    profile,
  };
}
