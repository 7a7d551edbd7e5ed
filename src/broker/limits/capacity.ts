import type { Actor } from "../../control/identity/actor.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import { formatCount } from "../../core/text/format.ts";
import type { Settings } from "../../io/settings.ts";
import { createQuota, type QuotaScope } from "./quota.ts";

/** Counts the calls in flight, so that overload is refused and not queued. */
export interface Capacity {
  /** Returns a refusal if there is no room for the call. Otherwise the call is counted until `leave`. */
  enter(identity: Actor): Refusal | undefined;
  leave(identity: Actor): void;
  /** Refuses new calls, and resolves when none is left. */
  drain(): Promise<void>;
}

const LIMIT_OWNERS: Record<QuotaScope, string> = {
  caller: "you are at the",
  dispatcher: "the runs of your dispatcher are at their",
  broker: "the broker is at its",
};

function overloaded(reason: string): Refusal {
  return { code: "overloaded", message: `The call was not made: ${reason}. Try again shortly.` };
}

export function createCapacity(limits: Pick<Settings, "callsPerCaller" | "callsPerBroker">): Capacity {
  const calls = createQuota(limits.callsPerCaller, limits.callsPerBroker);
  let onDrained: (() => void) | undefined;

  return {
    enter(identity) {
      if (onDrained) return overloaded("the broker is shutting down");
      const exceeded = calls.take(identity);
      return (
        exceeded &&
        overloaded(
          `${LIMIT_OWNERS[exceeded]} limit of ${formatCount(calls.limits[exceeded], "call")} in flight`,
        )
      );
    },
    leave(identity) {
      calls.release(identity);
      if (calls.total() === 0) onDrained?.();
    },
    drain: () =>
      new Promise((resolve) => {
        onDrained = resolve;
        if (calls.total() === 0) resolve();
      }),
  };
}
