// How the command line and the console speak of a Sink's lag.
import { formatDuration } from "../text/duration.ts";
import { formatCount } from "../text/format.ts";
import type { SinkStatus } from "./format.ts";

/** A Sink that keeps up lags by a few seconds. The example alert rule has the same threshold. */
const BEHIND_SECONDS = 300;

export const BEHIND_ADVICE =
  "No attempt has failed. Check that a controller is running, and that the receiver keeps up.";

export function sinkCondition({ state, lagSeconds }: SinkStatus): SinkStatus["state"] | "behind" {
  return state === "delivering" && lagSeconds > BEHIND_SECONDS ? "behind" : state;
}

export function describeLag({ lagEvents, lagSeconds }: SinkStatus): string {
  if (lagEvents === 0) return "none";
  return `${formatDuration(Math.max(lagSeconds, 1) * 1000)}, ${formatCount(lagEvents, "event")}`;
}
