// A Grant's approval and rate limit. `decide` cannot check them, because they depend on stored state: the broker
// does at admission. Here they are only compared.
import { cachedSet } from "../collections.ts";
import type { Grant } from "../manifest/manifest.ts";
import { parseRate, type Rate } from "../manifest/values.ts";
import { parseDuration } from "../text/duration.ts";

export interface ApprovalAndRate {
  /** The groups and subjects who may approve a call. */
  approval?: readonly string[] | undefined;
  /** The groups and subjects who decide a request for access, and the longest time in milliseconds. */
  onRequest?: { by: readonly string[]; for: number } | undefined;
  rate?: Rate | undefined;
}

export function approvalAndRateOf({ spec }: Pick<Grant, "spec">): ApprovalAndRate {
  const { approval, onRequest, rate } = spec;
  return {
    approval: approval?.by,
    onRequest: onRequest && { by: onRequest.by, for: parseDuration(onRequest.for) ?? 0 },
    rate: rate === undefined ? undefined : parseRate(rate),
  };
}

function approversCover(wide: readonly string[] | undefined, narrow: readonly string[] | undefined): boolean {
  return wide === undefined || (narrow?.every((one) => cachedSet(wide).has(one)) ?? false);
}

/** Whether `wide` lets through every sequence of calls that `narrow` does. */
export function approvalAndRateCover(wide: ApprovalAndRate, narrow: ApprovalAndRate): boolean {
  const approvalCovered =
    approversCover(wide.approval, narrow.approval) &&
    approversCover(wide.onRequest?.by, narrow.onRequest?.by) &&
    (narrow.onRequest?.for ?? 0) <= (wide.onRequest?.for ?? Infinity);
  if (!approvalCovered || wide.rate === undefined) return approvalCovered;
  return narrow.rate !== undefined && callsWithin(narrow.rate, wide.rate.window) <= wide.rate.calls;
}

/** The most calls that a rate lets through in `window` milliseconds. */
export function callsWithin(rate: Rate, window: number): number {
  return rate.calls * Math.ceil(window / rate.window);
}

/**
 * A sort order. Of the Grants that allow a call, the least demanding is used: one that needs no approval of the call, then
 * the one with the highest rate, and then one that is not given on request. An approved request demands nothing more.
 */
export function leastDemandingFirst(a: ApprovalAndRate, b: ApprovalAndRate): number {
  const callsPerMs = ({ rate }: ApprovalAndRate): number =>
    rate ? rate.calls / rate.window : Number.MAX_VALUE;
  const lastIfSet = (field: keyof ApprovalAndRate): number =>
    Number(a[field] !== undefined) - Number(b[field] !== undefined);
  return lastIfSet("approval") || callsPerMs(b) - callsPerMs(a) || lastIfSet("onRequest");
}
