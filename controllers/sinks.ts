import type { Control } from "../src/control/control.ts";
import { appliedSink } from "../src/control/sinks/applied.ts";
import { deliverToSink } from "../src/control/sinks/deliver.ts";
import type { Sink } from "../src/core/manifest/manifest.ts";
import { createThrottledWarning, type Log } from "../src/io/log.ts";
import { withLease } from "../src/io/postgres/tables/leases.ts";
import { readSinkProgress } from "../src/io/postgres/tables/sinks.ts";
import type { Loop } from "./loop.ts";

interface RunningDelivery {
  sink: Sink;
  stopping: AbortController;
  ended: Promise<unknown>;
}

/** However many Sinks catch up at once, the other loops get their turn at the database. */
const SINK_CONNECTIONS = 2;

/** A pass starts the deliveries that are due and does not wait for them, so that a slow Sink delays no other. */
export function sinksLoop({ control, log }: { control: Control; log: Log }): Loop<"sinks"> {
  const db = control.db.limitedTo(SINK_CONNECTIONS);
  const warn = createThrottledWarning(log);
  const running = new Map<string, RunningDelivery>();

  function start(sink: Sink): RunningDelivery {
    const { name } = sink.metadata;
    const stopping = new AbortController();
    const deliver = (): Promise<void> => deliverToSink({ control, db, log, sink, signal: stopping.signal });
    // Two controllers may both lead. The lease, which is tried once, keeps them from sending everything twice.
    const ended = withLease(control.db, `sink/${name}`, AbortSignal.timeout(0), deliver)
      .catch((error) => warn({ sink: name, error }, "A delivery was interrupted, and will be retried."))
      .finally(() => running.delete(name));
    return { sink, stopping, ended };
  }

  return {
    name: "sinks",
    async pass() {
      const progress = await readSinkProgress(db);
      if (progress.length + running.size === 0) return;
      const state = await control.states.current();
      for (const [name, { sink, stopping }] of running)
        if (appliedSink(state, name) !== sink) stopping.abort();
      for (const { name, isDue } of progress) {
        const sink = appliedSink(state, name);
        if (sink && isDue && !running.has(name)) running.set(name, start(sink));
      }
    },
    async close() {
      for (const { stopping } of running.values()) stopping.abort();
      await Promise.all([...running.values()].map(({ ended }) => ended));
    },
  };
}
