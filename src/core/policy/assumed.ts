import type { Policy, Snapshot } from "./snapshot.ts";

/** A snapshot in which every upstream is as it was reviewed: for Tests, plans and replay. */
export function assumedSnapshot(policy: Policy, holdTargets: Iterable<string> = []): Snapshot {
  return {
    policy,
    holds: new Set(holdTargets),
    standing: () => "confirmed",
    credentialRevision: ({ manifest, review }) =>
      manifest.spec.auth.type === "none" ? undefined : review?.manifest.spec.credentialRevision,
  };
}
