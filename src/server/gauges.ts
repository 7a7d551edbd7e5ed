import { Gauge } from "prom-client";
import type { Control } from "../control/control.ts";
import { readDrift } from "../control/reconcile/drift.ts";
import { expiringGrants } from "../control/reconcile/expiry.ts";
import { readStatus } from "../control/reconcile/status.ts";
import type { Log } from "../io/log.ts";
import type { Metrics } from "../io/metrics.ts";
import { countUnsealed } from "../io/postgres/tables/chain.ts";
import { countUnresolved } from "../io/postgres/tables/receipts.ts";

const DRIFT_TYPES = ["git", "database", "upstream", "credential"];

function gauge({ registry }: Metrics, name: string, help: string, ...labelNames: string[]): Gauge {
  return new Gauge({ name: `toolgrant_${name}`, help, labelNames, registers: [registry] });
}

/** These come from the database, so every controller reports the same, leader or not. */
function stateGauges(control: Control, metrics: Metrics): () => Promise<void> {
  const syncAge = gauge(metrics, "sync_age_seconds", "Since the source was last read and trusted.");
  const stalled = gauge(metrics, "sync_stalled", "1 while the source's newest revision cannot be applied.");
  const suspended = gauge(metrics, "sync_suspended", "1 while syncing is suspended.");
  const drift = gauge(metrics, "drift", "Differences from applied state, by type.", "type");
  const connectors = gauge(metrics, "connector_state", "1 for each connector's state.", "connector", "state");
  const quarantined = gauge(
    metrics,
    "quarantined_tools",
    "Reviewed tools that changed upstream.",
    "connector",
  );
  const expiring = gauge(metrics, "grants_expiring", "Grants that expire within 14 days.");
  const holds = gauge(metrics, "holds", "Holds in force.");
  const unresolved = gauge(
    metrics,
    "unresolved_calls",
    "Unresolved calls that wait for an operator's decision.",
  );
  const unsealed = gauge(metrics, "unsealed_events", "Events that are not in the hash chain yet.");
  const sinkLag = gauge(
    metrics,
    "sink_lag_seconds",
    "The age of the oldest event that a Sink has yet to go through.",
    "sink",
  );
  const sinkBacklog = gauge(
    metrics,
    "sink_lag_events",
    "About how many events a Sink has yet to go through.",
    "sink",
  );
  const sinkFailing = gauge(metrics, "sink_failing", "1 while a Sink's latest attempt has failed.", "sink");
  const sinkSkipped = gauge(
    metrics,
    "sink_skipped_records",
    "Records that a Sink has refused since it was applied.",
    "sink",
  );

  return async () => {
    const status = await readStatus(control);
    const found = await readDrift(control);
    const state = await control.states.cached();
    unresolved.set(await countUnresolved(control.db));
    unsealed.set(await countUnsealed(control.db));
    const age = status.fetchedAt === null ? process.uptime() : state.age(status.fetchedAt) / 1000;
    syncAge.set(status.source === null ? 0 : age);
    stalled.set(Number(status.conditions.some(({ type }) => type === "Stalled")));
    suspended.set(Number(status.suspended !== null));
    expiring.set(expiringGrants(state).length);
    holds.set(status.holds.length);
    for (const type of DRIFT_TYPES)
      drift.set({ type }, found.drift.filter((entry) => entry.type === type).length);
    connectors.reset();
    quarantined.reset();
    for (const { name: connector, ...about } of status.connectors) {
      connectors.set({ connector, state: about.state }, 1);
      quarantined.set({ connector }, about.quarantined.length);
    }
    for (const ofSinks of [sinkLag, sinkBacklog, sinkFailing, sinkSkipped]) ofSinks.reset();
    for (const { name: sink, ...about } of status.sinks) {
      sinkLag.set({ sink }, about.lagSeconds);
      sinkBacklog.set({ sink }, about.lagEvents);
      sinkFailing.set({ sink }, Number(about.state === "failing"));
      sinkSkipped.set({ sink }, about.skipped);
    }
  };
}

/**
 * Registers the gauges, and returns the function that updates them before each scrape. While the database is
 * down, `database_up` is 0 and the others keep their values.
 */
export function createGauges(
  control: Control,
  metrics: Metrics,
  log: Log,
  isController: boolean,
  canRecord: () => Promise<boolean>,
): () => Promise<void> {
  const up = gauge(
    metrics,
    "database_up",
    "1 if the database answered this scrape, and would record a call.",
  );
  const measureState = isController ? stateGauges(control, metrics) : undefined;
  return async () => {
    try {
      const isUp = await canRecord();
      if (isUp) await measureState?.();
      up.set(Number(isUp));
    } catch (error) {
      log.debug({ error }, "Could not read the state for a scrape.");
      up.set(0);
    }
  };
}
