// Compares what limits the calls under a Grant. Plans and Boundaries both use this, so they cannot disagree.
import type { Ceiling, GrantedTool } from "../manifest/manifest.ts";
import { parseExpiry } from "../manifest/values.ts";
import { approvalAndRateCover, approvalAndRateOf } from "./approval-and-rate.ts";
import { rulesImply } from "./compare-rules.ts";
import type { Permit } from "./snapshot.ts";
import { toRuleList } from "./template-rules.ts";

/** All that limits the calls under a permit, apart from its audience. */
export type Restrictions = Omit<Permit, "grant">;

/** When a Grant or a ceiling ends. An expiry that cannot be read has passed. */
export function expiryOf({ expires }: Pick<Ceiling, "expires">): number {
  return expires === undefined ? Infinity : (parseExpiry(expires) ?? 0);
}

/** What a Grant's spec, or a ceiling, says of one of its tools. A template may add rules. */
export function writtenRestrictions(spec: Ceiling, tool: GrantedTool): Restrictions {
  return {
    ...approvalAndRateOf({ spec }),
    expiresAt: expiryOf(spec),
    rules: [...toRuleList(spec.arguments), ...toRuleList(tool.arguments)],
  };
}

/** Whether `wide` allows every call that `narrow` does, for at least as long. In doubt, false. */
export function restrictionsCover(wide: Restrictions, narrow: Restrictions): boolean {
  return (
    wide.expiresAt >= narrow.expiresAt &&
    approvalAndRateCover(wide, narrow) &&
    rulesImply(narrow.rules, wide.rules)
  );
}
