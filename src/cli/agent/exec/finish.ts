import { setTimeout as delay } from "node:timers/promises";
import { Fault, isFault } from "../../../core/fault.ts";
import { createClient } from "../../../sdk/index.ts";
import { answered } from "./dispatch.ts";

const RETRY = 250;
/** Long enough for a broker to be replaced. */
const OUTAGE = 30_000;
const PASSING = ["server_unreachable", "store_unavailable", "bad_reply"];

/**
 * With the run's own token, since its dispatcher's may have expired. Asking again is safe, and the wait for a
 * pending call ends by itself: past its deadline the call is unresolved.
 */
export async function finishRun(
  url: string,
  { id, token }: { id: string; token: string },
  interrupted: AbortSignal,
  onPending: () => void,
): Promise<void> {
  const client = createClient({ url, token });
  let heardAt = performance.now();
  let told = false;
  for (;;) {
    try {
      await answered(url, (signal) => client.runFinish({ id }, { signal }));
      return;
    } catch (error) {
      if (isFault(error, "unauthorized")) {
        throw new Fault(
          "run_ended",
          `The run ${id} has already ended, so the agent's last calls may have been refused.`,
          "It passed its --ttl, was finished elsewhere, or lost its key or Issuer: see `toolgrant run list`.",
        );
      }
      const pending = isFault(error, "run_pending");
      if (pending) heardAt = performance.now();
      const passing = PASSING.some((code) => isFault(error, code)) && performance.now() - heardAt < OUTAGE;
      if (interrupted.aborted || !(pending || passing)) throw error;
      if (pending && !told) onPending();
      told ||= pending;
    }
    await delay(RETRY);
  }
}
