import { Hono } from "hono";
import { singleFlight } from "../concurrency/single-flight.ts";
import type { Metrics } from "../io/metrics.ts";

interface HealthDeps {
  canRecord(): Promise<boolean>;
  metrics: Metrics;
  phase(): "starting" | "serving" | "draining";
  /** Brings the gauges up to date. */
  measure(): Promise<void>;
}

/**
 * These routes need no token, so concurrent requests share their queries, and the probes' answers give no
 * details.
 */
export function healthRoutes({ canRecord, metrics, phase, measure }: HealthDeps): Hono {
  const measured = singleFlight(measure);
  return new Hono()
    .get("/healthz", (c) => c.json({ status: "ok" }))
    .get("/readyz", async (c) => {
      if (phase() !== "serving") return c.json({ status: phase() }, 503);
      return (await canRecord()) ? c.json({ status: "ready" }) : c.json({ status: "store_unavailable" }, 503);
    })
    .get("/metrics", async (c) => {
      await measured();
      return c.body(await metrics.registry.metrics(), 200, { "content-type": metrics.registry.contentType });
    });
}
