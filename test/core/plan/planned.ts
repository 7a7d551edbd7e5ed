import pc from "picocolors";
import { digestOf } from "../../../src/core/digest.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { describeAudience } from "../../../src/core/policy/describe.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, review } from "../../support/manifests.ts";

export const NO_COLORS = pc.createColors(false);

/** The tracker's Connector and Review, then these. */
export const tracker = (...manifests) => [connector(), review(), ...manifests];

export function hold(target, fields = {}) {
  return {
    target,
    reason: "incident",
    by: "local:ana",
    at: "2026-12-24T09:00:00Z",
    until: "restore",
    ...fields,
  };
}

/** The plan between two valid lists of manifests as a person would write them. */
export function planned(live, desired, input = {}) {
  const [before, after] = [compiled(...live), compiled(...desired)];
  return makePlan({ live: before.objects, desired: after.objects, holds: [], generation: "g1", ...input });
}

/** `gain groups payments get_issue`, for each row of the access diff. */
export function accessOf(plan) {
  return plan.access.map(({ change, who, tool }) => `${change} ${describeAudience(who)} ${tool}`);
}

/** Places a manifest that is already normalised, without the cost of YAML. */
export function placed(manifest) {
  return { manifest, digest: digestOf(manifest), file: "all.yaml", line: 1 };
}
