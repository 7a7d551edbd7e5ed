// Finds the hold, if any, that stops a row of `access` or of a plan.
import type { Audience } from "../policy/audience.ts";
import { issuerOfName } from "../policy/claims.ts";
import { callerHoldTargets, holdTarget } from "../policy/holds.ts";
import type { Permit, ToolPolicy } from "../policy/snapshot.ts";

/** The target of a hold that stops every call of `tool` that `who` could make under `permit`. */
export function findHoldOnAccess(
  holds: ReadonlySet<string>,
  tool: ToolPolicy,
  permit: Permit,
  who: Audience,
): string | undefined {
  if (holds.size === 0) return undefined;
  const { name, manifest, review } = tool.connector;
  const targets = [
    holdTarget.grant(permit.grant.metadata.name),
    holdTarget.connector(name),
    holdTarget.tool(name, tool.name),
  ];
  const credentialRevision = review?.manifest.spec.credentialRevision;
  if (manifest.spec.auth.type !== "none" && credentialRevision !== undefined) {
    targets.push(holdTarget.credential(name, credentialRevision));
  }
  const ofSubjects = who.subjects?.map((subject) => findHoldOnSubject(holds, subject)) ?? [];
  return (
    targets.find((target) => holds.has(target)) ?? (ofSubjects.every(Boolean) ? ofSubjects[0] : undefined)
  );
}

export function findHoldOnSubject(holds: ReadonlySet<string>, subject: string): string | undefined {
  return callerHoldTargets({ subject, groups: [], issuer: issuerOfName(subject) }).find((target) =>
    holds.has(target),
  );
}
