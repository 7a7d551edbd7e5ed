import { type Actor, quotaAccountOf } from "../../control/identity/actor.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";

/** Whom a limit applies to: one caller, all the runs of one dispatcher, or the whole broker. */
export type QuotaScope = "caller" | "dispatcher" | "broker";

/** Shares out something scarce, so that no caller gets all of it, not even by starting more runs. */
export interface Quota {
  limits: Record<QuotaScope, number>;
  /** Returns the scope whose limit this amount would exceed. Otherwise counts the amount until it is released. */
  take(identity: Actor, amount?: number): QuotaScope | undefined;
  release(identity: Actor, amount?: number): void;
  total(): number;
}

function add(amounts: Map<string, number>, name: string, change: number): void {
  const amount = (amounts.get(name) ?? 0) + change;
  if (amount === 0) amounts.delete(name);
  else amounts.set(name, amount);
}

/**
 * All the runs of one dispatcher together get half of the broker's limit, or one caller's limit if that is
 * more.
 */
export function createQuota(caller: number, broker: number): Quota {
  const limits = { caller, dispatcher: Math.max(caller, Math.ceil(broker / 2)), broker };
  const byAccount = new Map<string, number>();
  const byDispatcher = new Map<string, number>();
  let total = 0;

  function count(identity: Actor, change: number): undefined {
    add(byAccount, quotaAccountOf(identity), change);
    if (identity.run) add(byDispatcher, dispatcherOf(identity), change);
    total += change;
  }

  return {
    limits,
    take(identity, amount = 1) {
      if ((byAccount.get(quotaAccountOf(identity)) ?? 0) + amount > caller) return "caller";
      if (identity.run && (byDispatcher.get(dispatcherOf(identity)) ?? 0) + amount > limits.dispatcher)
        return "dispatcher";
      return total + amount > broker ? "broker" : count(identity, amount);
    },
    release: (identity, amount = 1) => count(identity, -amount),
    total: () => total,
  };
}
