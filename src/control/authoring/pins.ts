// Writes and moves a Grant's pins. Moving a pin accepts what has changed in the Review, so none moves unasked.
import { hasStalePin, reviewDigest, toolPins } from "../../core/catalog/digests.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { ownValue } from "../../core/json.ts";
import type { Grant, Review } from "../../core/manifest/manifest.ts";
import { writtenObjects } from "./objects.ts";

export type PinFields = Pick<Grant["spec"], "reviewDigest" | "pins">;

/** Once one Grant has `pins`, every pinned Grant that is written gets them in place of a `reviewDigest`. */
export function usesToolPins(config: CompiledConfig): boolean {
  return writtenObjects(config, "Grant").some(({ manifest }) => manifest.spec.pins !== undefined);
}

/** The `pins` of these tools: the current one for each that `moves`, and for the others what `present` has. */
export function pinsFor(
  review: Review,
  tools: readonly string[],
  present: PinFields["pins"] = undefined,
  moves: (tool: string) => boolean = () => true,
): Record<string, string> {
  return Object.fromEntries(
    tools.toSorted().flatMap((tool) => {
      const pin = (moves(tool) ? toolPins(review).get(tool) : undefined) ?? ownValue(present, tool);
      return pin === undefined ? [] : [[tool, pin]];
    }),
  );
}

export function grantedNames({ spec }: Grant): string[] {
  return spec.tools.map(({ name }) => name);
}

export function withPins(grant: Grant, { reviewDigest, pins }: PinFields): Grant {
  const { reviewDigest: _, pins: __, ...spec } = grant.spec;
  return { ...grant, spec: { ...spec, ...(reviewDigest && { reviewDigest }), ...(pins && { pins }) } };
}

export function hasStaleReviewDigest({ spec }: Grant, review: Review): boolean {
  return spec.reviewDigest !== undefined && spec.reviewDigest !== reviewDigest(review);
}

/** The Grant's reviewed tools that it does not give, because either kind of pin is stale. */
export function staleTools(grant: Grant, review: Review): string[] {
  const isWholeStale = hasStaleReviewDigest(grant, review);
  return grantedNames(grant).filter(
    (tool) => toolPins(review).has(tool) && (isWholeStale || hasStalePin(grant, review, tool)),
  );
}

export interface ReviewChange {
  before: Review | undefined;
  after: Review;
  /** The tools whose pins move even if they were stale already. */
  accepts?(tool: string): boolean;
}

/**
 * Returns a function that moves a Grant's pins along with its Review. A tool's pin that was stale before the change stays,
 * since the change does not show what its owner has yet to read. A Grant with nothing to move is returned as it is.
 */
export function pinMover(
  config: CompiledConfig,
  { before, after, accepts }: ReviewChange,
): (grant: Grant) => Grant {
  const converts = usesToolPins(config);
  return (grant) => {
    const { pins } = grant.spec;
    const moves = (tool: string): boolean =>
      pins === undefined || accepts?.(tool) || (before !== undefined && !hasStalePin(grant, before, tool));
    if (!hasStaleReviewDigest(grant, after) && !staleTools(grant, after).some(moves)) return grant;
    return withPins(
      grant,
      converts
        ? { pins: pinsFor(after, grantedNames(grant), pins, moves) }
        : { reviewDigest: reviewDigest(after) },
    );
  };
}
