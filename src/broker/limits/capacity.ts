import type { Actor } from "../../control/identity/actor.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import { count } from "../../core/text/count.ts";
import type { Settings } from "../../io/settings.ts";
import { createShares, type Holder } from "./quota.ts";

/** Counts the calls in flight, so that overload is refused and not queued. */
export interface Capacity {
  /** A refusal, or else the call is counted until `leave`. */
  enter(identity: Actor): Refusal | undefined;
  leave(identity: Actor): void;
  /** Refuses new calls, and resolves when none is left. */
  drain(): Promise<void>;
}

const WHO_IS_AT: Record<Holder, string> = {
  caller: "you are at the",
  dispatcher: "the runs of your dispatcher are at their",
  broker: "the broker is at its",
};

function overloaded(reason: string): Refusal {
  return { code: "overloaded", message: `The call was not made: ${reason}. Try again shortly.` };
}

export function createCapacity(limits: Pick<Settings, "callsPerCaller" | "callsPerBroker">): Capacity {
  const calls = createShares(limits.callsPerCaller, limits.callsPerBroker);
  let drained: (() => void) | undefined;

  return {
    enter(identity) {
      if (drained) return overloaded("the broker is shutting down");
      const full = calls.take(identity);
      return full && overloaded(`${WHO_IS_AT[full]} limit of ${count(calls.limits[full], "call")} in flight`);
    },
    leave(identity) {
      calls.giveBack(identity);
      if (calls.total() === 0) drained?.();
    },
    drain: () =>
      new Promise((resolve) => {
        drained = resolve;
        if (calls.total() === 0) resolve();
      }),
  };
}
