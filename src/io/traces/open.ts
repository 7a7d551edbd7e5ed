import type { Log } from "../log.ts";
import { readTraceSettings } from "./settings.ts";
import type { Tracer } from "./tracer.ts";

/** Returns undefined if traces are off, and then loads nothing of OpenTelemetry. Whoever gets a tracer must close it. */
export async function openTracer(
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
  log: Log,
): Promise<Tracer | undefined> {
  const settings = readTraceSettings(env, cwd);
  return settings && (await import("./sdk.ts")).createTracer(settings, log);
}
