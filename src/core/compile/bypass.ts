import { approvalAndRateCover, leastDemandingFirst } from "../policy/approval-and-rate.ts";
import { audiencesOverlap } from "../policy/compare-audiences.ts";
import type { Permit, Policy } from "../policy/snapshot.ts";
import { quoted } from "../text/escape.ts";
import type { ManifestRegistry } from "./registry.ts";
import type { DiagnosticReport } from "./report.ts";

/**
 * Comparing every pair of Grants is quadratic. The result is only a warning, so the search stops at this
 * limit.
 */
const MAX_COMPARISONS = 1_000_000;

/** Which restriction of `guarded`, if any, a caller avoids by also having `other`. */
function bypassedField(guarded: Permit, other: Permit): "approval" | "rate" | undefined {
  if (guarded.approval && !other.approval) return "approval";
  const mayBeUsed = leastDemandingFirst(other, guarded) <= 0;
  return mayBeUsed && !approvalAndRateCover({ rate: guarded.rate }, other) ? "rate" : undefined;
}

/**
 * Warns about a Grant whose approval or rate can be bypassed. Grants only add access, so neither restricts a
 * caller who also has a looser Grant of the same tool.
 */
export function checkBypasses(policy: Policy, registry: ManifestRegistry, report: DiagnosticReport): void {
  const unwarned = new Map(registry.all("Grant").map((grant) => [grant.manifest.metadata.name, grant]));
  let comparisons = 0;
  for (const { name: tool, permits } of policy.byExposedName.values()) {
    for (const guarded of permits.filter(({ approval, rate }) => approval || rate)) {
      const { metadata, spec } = guarded.grant;
      const declared = unwarned.get(metadata.name);
      if (declared === undefined || comparisons > MAX_COMPARISONS) continue;
      comparisons += permits.length;
      const other = permits.find(
        (one) => bypassedField(guarded, one) && audiencesOverlap(spec.to, one.grant.spec.to),
      );
      const field = other && bypassedField(guarded, other);
      if (other === undefined || field === undefined) continue;
      const message = `Grant ${quoted(other.grant.metadata.name)} also gives ${quoted(tool)}, and bypasses this ${field} for any call that both allow. Narrow it, if that is not intended.`;
      report.warning(declared, ["spec", field], `${field}_bypassed`, message);
      unwarned.delete(metadata.name);
    }
  }
}
