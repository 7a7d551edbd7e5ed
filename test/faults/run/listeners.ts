// Idle clients, which make no calls. They list the tools again when told to, and reconnect when their stream ends.
import { setTimeout as pause } from "node:timers/promises";

const SUBJECTS = 3;
const LISTENERS_A_SUBJECT = 100;
const RECONNECT_PAUSE = 1_000;

export const RELISTS = "a listener lists again";
export const RECONNECTS = "a listener reconnects";

/** Returns once all of them listen. They go on until `trial.isLoading` is unset and their streams end. */
export async function startListeners(trial, clients) {
  const connected = new Set();

  async function listen(listener, key) {
    const { url } = await clients.anyBroker();
    const { statusCode, body } = await clients.listen(url, key);
    if (statusCode !== 200) {
      if (statusCode !== 503) trial.history.surprises.push(`A listener got HTTP ${statusCode}.`);
      return body.dump();
    }
    if (connected.has(listener)) trial.struck(RECONNECTS);
    connected.add(listener);
    for await (const chunk of body) {
      if (trial.isLoading && chunk.includes("list_changed") && (await clients.list(url, key))?.body.result)
        trial.struck(RELISTS);
    }
  }

  async function keepListening(listener, key) {
    while (trial.isLoading) {
      // A stream that is cut is the usual way for this to end.
      await listen(listener, key).catch(() => {});
      await pause(RECONNECT_PAUSE, undefined, { ref: false });
    }
  }

  for (let subject = 0; subject < SUBJECTS; subject++) {
    const key = await clients.newKey(`listener-${subject}`, ["payments", "listeners"]);
    for (let n = 0; n < LISTENERS_A_SUBJECT; n++) void keepListening(`${subject} ${n}`, key);
  }
  await trial.until("all listeners are connected", () => connected.size === SUBJECTS * LISTENERS_A_SUBJECT);
}
