import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** Label values come only from fixed lists and from manifests, never from a caller. */
export interface Metrics {
  registry: Registry;
  calls: Counter<"connector" | "outcome" | "code">;
  callSeconds: Histogram<"connector">;
  unrecordedRefusals: Counter;
  loopFailures: Counter<"loop">;
  syncFailures: Counter<"reason">;
  leader: Gauge;
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  return {
    registry,
    calls: new Counter({
      name: "toolgrant_calls_total",
      help: "Tool calls, by outcome and refusal code.",
      labelNames: ["connector", "outcome", "code"],
      registers,
    }),
    callSeconds: new Histogram({
      name: "toolgrant_call_duration_seconds",
      help: "From a dispatched call's arrival to its recorded outcome.",
      labelNames: ["connector"],
      buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600],
      registers,
    }),
    unrecordedRefusals: new Counter({
      name: "toolgrant_unrecorded_refusals_total",
      help: "Refusals that got no receipt because their caller was past the quota.",
      registers,
    }),
    loopFailures: new Counter({
      name: "toolgrant_loop_failures_total",
      help: "Passes of a controller loop that ended in an error.",
      labelNames: ["loop"],
      registers,
    }),
    syncFailures: new Counter({
      name: "toolgrant_sync_failures_total",
      help: "Syncs that could not read, trust or apply their source.",
      labelNames: ["reason"],
      registers,
    }),
    leader: new Gauge({
      name: "toolgrant_leader",
      help: "1 while this controller holds the lease.",
      registers,
    }),
  };
}

export function addProcessMetrics({ registry }: Metrics): void {
  collectDefaultMetrics({ register: registry });
}
