import { setTimeout as delay } from "node:timers/promises";
import { Fault, isFault } from "../../../core/fault.ts";
import { createClient } from "../../../sdk/index.ts";
import { requestWithTimeout } from "./dispatcher.ts";

const RETRY_DELAY = 250;
/** How long to keep retrying through transient errors: long enough for a broker to be replaced. */
const MAX_OUTAGE = 30_000;
const TRANSIENT_CODES = ["server_unreachable", "store_unavailable", "bad_reply"];

/**
 * Finishes the run, retrying while a call is pending or the server is briefly unavailable; finishing twice is
 * safe. It uses the run's own token, since the token that started the run may have expired. The wait for a
 * pending call needs no limit, because a call that passes its deadline becomes unresolved.
 */
export async function finishWhenIdle(
  url: string,
  { id, token }: { id: string; token: string },
  interrupted: AbortSignal,
  onPending: () => void,
): Promise<void> {
  const client = createClient({ url, token });
  let lastReplyAt = performance.now();
  let notified = false;
  for (;;) {
    try {
      await requestWithTimeout(url, (signal) => client.runFinish({ id }, { signal }));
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
      if (pending) lastReplyAt = performance.now();
      const transient =
        TRANSIENT_CODES.some((code) => isFault(error, code)) && performance.now() - lastReplyAt < MAX_OUTAGE;
      if (interrupted.aborted || !(pending || transient)) throw error;
      if (pending && !notified) onPending();
      notified ||= pending;
    }
    await delay(RETRY_DELAY);
  }
}
