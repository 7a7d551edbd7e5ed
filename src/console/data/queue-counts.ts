// Counts what is waiting for a person, for the navigation's badges and the overview page.
import { useOperation } from "./queries.ts";

const MAX_COUNTED = 50;

interface QueueCounts {
  unresolved: number | undefined;
  approvals: number | undefined;
  drift: number | undefined;
  holds: number | undefined;
  error: Error | null;
}

/**
 * A count is undefined until it has loaded. One above `MAX_COUNTED` only means that there are more than that.
 */
export function useQueueCounts(admin: boolean): QueueCounts {
  const [limit, enabled] = [MAX_COUNTED + 1, admin];
  const unresolved = useOperation("calls_list", { outcome: "unresolved", limit }, { enabled });
  const approvals = useOperation("approvals_list", { kind: "all", state: "pending", limit });
  // Polled less often, because checking drift reads every secret from its source, which may be Vault.
  const drift = useOperation("drift", {}, { enabled, pollInterval: 60_000 });
  const holds = useOperation("holds_list", { limit }, { enabled });
  return {
    unresolved: unresolved.data?.calls.length,
    approvals: approvals.data?.approvals.length,
    drift: drift.data?.drift.length,
    holds: holds.data?.holds.length,
    error: unresolved.error ?? approvals.error ?? drift.error ?? holds.error,
  };
}

export const formatQueueCount = (amount: number): string =>
  amount > MAX_COUNTED ? `${MAX_COUNTED}+` : String(amount);
