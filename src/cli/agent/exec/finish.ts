import { setTimeout as delay } from "node:timers/promises";
import { Fault, isFault } from "../../../core/fault.ts";
import { createClient } from "../../../sdk/index.ts";
import { answered } from "./dispatch.ts";

const RETRY = 250;
/** How long to keep retrying through transient errors: long enough for a broker to be replaced. */
const OUTAGE = 30_000;
const PASSING = ["server_unreachable", "store_unavailable", "bad_reply"];

/**
 * Finishes the run, retrying while a call is pending or the server is briefly unavailable; finishing twice is
 * safe. It uses the run's own token, since the token that started the run may have expired. The wait for a
 * pending call needs no limit, because a call that passes its deadline becomes unresolved.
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
