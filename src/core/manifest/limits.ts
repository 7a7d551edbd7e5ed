import { parseDuration } from "../text/duration.ts";
import type { Connector } from "./manifest.ts";

const KiB = 1024;
const MiB = 1024 * KiB;

/** The defaults of the limits that a Connector may set in `spec.limits`. Times are in milliseconds. */
export const DEFAULT_LIMITS = {
  discoveryTime: 30_000,
  tools: 1_000,
  schemaBytes: 128 * KiB,
  argumentBytes: 128 * KiB,
  stringBytes: 64 * KiB,
  silenceTime: 15_000,
  callTime: 30_000,
  streamBytes: MiB,
  resultBytes: 256 * KiB,
};
export type ConnectorLimits = typeof DEFAULT_LIMITS;

/** A Connector may raise a limit to at most this many times its default. */
export const MAX_LIMIT_FACTOR = 20;

/** Limits that no manifest can change. */
export const FIXED_LIMITS = {
  manifestBytes: 8 * MiB,
  objects: 200_000,
  sinks: 100,
  discoveryPages: 100,
  discoveryBytes: 8 * MiB,
  toolName: 128,
  toolDescription: 32_768,
  schemaDepth: 64,
  schemaNodes: 10_000,
  argumentDepth: 32,
  argumentItems: 10_000,
  argumentKeys: 1_000,
  validationSteps: 2_000_000,
  requestsPerCall: 12,
} as const;

/** The maximum number of tools in a catalog under TOOLGRANT_STRICT. */
export const MAX_STRICT_TOOLS = 100;

/** The highest limits under TOOLGRANT_STRICT. */
export const STRICT_LIMITS: ConnectorLimits = { ...DEFAULT_LIMITS, tools: MAX_STRICT_TOOLS };

export function discoveryLimits(limits: ConnectorLimits, strict: boolean): ConnectorLimits {
  return strict ? { ...limits, tools: Math.min(limits.tools, MAX_STRICT_TOOLS) } : limits;
}

/** A limit as a manifest has it, with a duration turned into milliseconds. */
export function limitAmount(written: string | number | undefined): number | undefined {
  return typeof written === "string" ? parseDuration(written) : written;
}

/** The Connector's limits, with defaults filled in and durations in milliseconds. */
export function limitsOf(connector: Connector): ConnectorLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof ConnectorLimits)[]) {
    limits[name] = limitAmount(connector.spec.limits[name]) ?? limits[name];
  }
  return limits;
}
