// A Grant's approval and rate limit. `decide` cannot check them, because they depend on stored state: the broker
// does at admission. Here they are only compared.
import type { Grant } from "../manifest/manifest.ts";
import { parseRate, type Rate } from "../manifest/values.ts";

export interface ApprovalAndRate {
  /** The groups and subjects who may approve a call. */
  approval?: readonly string[] | undefined;
  rate?: Rate | undefined;
}

export function approvalAndRateOf({ spec }: Grant): ApprovalAndRate {
  return { approval: spec.approval?.by, rate: spec.rate === undefined ? undefined : parseRate(spec.rate) };
}

/** Whether `wide` lets through every sequence of calls that `narrow` does. */
export function approvalAndRateCover(wide: ApprovalAndRate, narrow: ApprovalAndRate): boolean {
  const approvalCovered =
    !wide.approval || (narrow.approval?.every((one) => wide.approval?.includes(one)) ?? false);
  if (!approvalCovered || wide.rate === undefined) return approvalCovered;
  return (
    narrow.rate !== undefined &&
    narrow.rate.calls * Math.ceil(wide.rate.window / narrow.rate.window) <= wide.rate.calls
  );
}

/**
 * A sort order. Of the Grants that allow a call, the least demanding is used: one that needs no approval, and then
 * the one with the highest rate.
 */
export function leastDemandingFirst(a: ApprovalAndRate, b: ApprovalAndRate): number {
  const callsPerMs = ({ rate }: ApprovalAndRate): number =>
    rate ? rate.calls / rate.window : Number.MAX_VALUE;
  return Number(a.approval !== undefined) - Number(b.approval !== undefined) || callsPerMs(b) - callsPerMs(a);
}
