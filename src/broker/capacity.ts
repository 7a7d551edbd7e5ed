import type { Refusal } from "../core/policy/decision.ts";
import { count } from "../core/text/count.ts";
import type { Settings } from "../io/settings.ts";

/** Counts the calls in flight, so that overload is refused and not queued. */
export interface Capacity {
  /** A refusal, or else the call is counted until `leave`. */
  enter(subject: string): Refusal | undefined;
  leave(subject: string): void;
  /** Refuses new calls, and resolves when none is left. */
  drain(): Promise<void>;
}

function overloaded(reason: string): Refusal {
  return { code: "overloaded", message: `The call was not made: ${reason}. Try again shortly.` };
}

export function createCapacity(limits: Pick<Settings, "callsPerCaller" | "callsPerBroker">): Capacity {
  const { callsPerCaller, callsPerBroker } = limits;
  const bySubject = new Map<string, number>();
  let total = 0;
  let drained: (() => void) | undefined;

  return {
    enter(subject) {
      const own = bySubject.get(subject) ?? 0;
      if (drained) return overloaded("the broker is shutting down");
      if (own >= callsPerCaller)
        return overloaded(`you are at the limit of ${count(callsPerCaller, "call")} in flight`);
      if (total >= callsPerBroker) {
        return overloaded(`the broker is at its limit of ${count(callsPerBroker, "call")} in flight`);
      }
      bySubject.set(subject, own + 1);
      total++;
      return undefined;
    },
    leave(subject) {
      const own = bySubject.get(subject) ?? 1;
      if (own > 1) bySubject.set(subject, own - 1);
      else bySubject.delete(subject);
      if (--total === 0) drained?.();
    },
    drain: () =>
      new Promise((resolve) => {
        drained = resolve;
        if (total === 0) resolve();
      }),
  };
}
