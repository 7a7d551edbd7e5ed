import { isFault } from "../../core/fault.ts";
import { readTraceSettings } from "./settings.ts";
import type { Tracer, Warn } from "./tracer.ts";

/**
 * Returns undefined if traces are off, and then loads nothing of OpenTelemetry. Whoever gets a tracer must close it.
 * A shell or a cluster may set OTEL_ variables for other programs, so those that cannot be used give only a warning.
 */
export async function openTracer(
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
  warn: Warn,
): Promise<Tracer | undefined> {
  try {
    const settings = readTraceSettings(env, cwd);
    return settings && (await import("./sdk.ts")).createTracer(settings, warn);
  } catch (error) {
    if (!isFault(error, "invalid_setting")) throw error;
    warn("Calls are not traced.", `${error.message} ${error.hint}`);
    return undefined;
  }
}
