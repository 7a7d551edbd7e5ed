// An operator's decision on calls that may or may not have taken effect.

import { validate as isUuid } from "uuid";
import { Fault } from "../../core/fault.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type CallFilter, recordResolutions } from "../../io/postgres/tables/receipts.ts";
import type { Receipt } from "./receipt-format.ts";
import { requireReceipt } from "./receipts.ts";

interface Resolution {
  as: NonNullable<Receipt["resolution"]>["as"];
  reason: string;
}

/** Records the resolution of the unresolved calls that match. Returns their ids. */
export function resolveUnresolvedCalls(
  tx: Queryable,
  by: string,
  filter: CallFilter,
  resolution: Resolution,
): Promise<string[]> {
  const outcome = resolution.as === "abandoned" ? "abandoned" : "resolved";
  return recordResolutions(tx, filter, { outcome, by, body: JSON.stringify(resolution) });
}

/** Resolves one call and returns its receipt. Throws if there is no such call, or if it is not unresolved. */
export async function resolveUnresolvedCall(
  tx: Queryable,
  by: string,
  invocationId: string,
  resolution: Resolution,
): Promise<Receipt> {
  const resolved = isUuid(invocationId)
    ? await resolveUnresolvedCalls(tx, by, { invocationId }, resolution)
    : [];
  const receipt = await requireReceipt(tx, invocationId);
  if (resolved.length > 0) return receipt;
  throw new Fault(
    "not_unresolved",
    `The call ${invocationId} is ${receipt.outcome}, so there is nothing to decide.`,
    receipt.outcome === "pending"
      ? "It may still end by itself: wait for its deadline."
      : "Nothing was changed.",
  );
}
