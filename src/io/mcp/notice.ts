// Messages that expect no JSON-RPC reply: our answers to the server, and the end of a call or a session.
import type { JsonObject } from "../../core/json.ts";
import { type Channel, type Outgoing, posted } from "./channel.ts";

const NOTICE_TIME = 5_000;
const NOTICE_BYTES = 16 * 1024;
/** Answers that one stream may have waiting. A server that asks faster than this gets no more. */
const BACKLOG = 64;

/** Best effort: resolves when the server has answered, or has had its time. */
export function sendNotice(channel: Channel, { method, headers, body }: Outgoing): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      transfer.cancel();
      resolve();
    };
    const timer = setTimeout(finish, NOTICE_TIME).unref();
    const request = { url: channel.url, method, headers, body, maxBytes: NOTICE_BYTES };
    const transfer = channel.guard.send(request, { onResponse() {}, onData() {}, onEnd: finish });
  });
}

/**
 * Handles what a server says of its own accord on one stream. Pings are answered; sampling, elicitation,
 * roots and all else are refused. Answers go one at a time, so a flood of requests opens one socket.
 */
export function createResponder(channel: Channel): (message: JsonObject) => void {
  let sending = Promise.resolve();
  let waiting = 0;
  return ({ id, method }) => {
    if (method === "notifications/tools/list_changed") channel.onListChanged?.();
    // A 2026 server asks in its result, and takes no answer by POST.
    const isRequest = typeof method === "string" && (typeof id === "string" || typeof id === "number");
    if (!isRequest || channel.modern || waiting >= BACKLOG) return;
    const error = { code: -32601, message: "This client offers only tool calls." };
    const answer = posted(channel, method === "ping" ? { id, result: {} } : { id, error });
    waiting++;
    sending = sending.then(async () => {
      await sendNotice(channel, answer);
      waiting--;
    });
  };
}
