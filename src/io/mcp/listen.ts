import { DEFAULT_LIMITS } from "../../core/manifest/limits.ts";
import type { Transfer } from "../http/transfer.ts";
import { type BodyReader, eventReader, mediaTypeOf } from "./body.ts";
import { bodiless, type Channel, requestOf } from "./channel.ts";
import { createResponder } from "./notice.ts";

const FIRST_DELAY = 250;
const LONGEST_DELAY = 30_000;
/** A stream that lasted this long was healthy, and the wait before the next starts again from the least. */
const STEADY_TIME = 5_000;

/**
 * Keeps open the stream on which a server speaks outside any call: its pings, and news of changed tools.
 * Calls `onDisowned` if the server, having served the stream before, no longer knows the session.
 * Returns how to stop.
 */
export function listen(channel: Channel, onDisowned: () => void): () => void {
  const respond = createResponder(channel);
  let transfer: Transfer | undefined;
  let timer: NodeJS.Timeout | undefined;
  let delay = FIRST_DELAY;
  let wasServed = false;

  function stop(): void {
    clearTimeout(timer);
    transfer?.cancel();
  }

  function connect(): void {
    const { method, headers, body } = channel.modern
      ? requestOf(channel, "subscriptions/listen", { notifications: { toolsListChanged: true } })
      : bodiless(channel, "GET");
    const startedAt = performance.now();
    let reader: BodyReader | undefined;
    const reconnect = (): void => {
      stop();
      if (performance.now() - startedAt > STEADY_TIME) delay = FIRST_DELAY;
      timer = setTimeout(connect, delay).unref();
      delay = Math.min(delay * 2, LONGEST_DELAY);
    };
    const request = {
      url: channel.url,
      method,
      headers,
      body,
      maxBytes: Number.POSITIVE_INFINITY,
      lasting: true,
    };
    transfer = channel.guard.send(request, {
      onResponse(status, received) {
        if (status === 200 && mediaTypeOf(received) === "text/event-stream") {
          wasServed = true;
          reader = eventReader(
            { onMessage: (message) => message && respond(message), onOverflow: reconnect },
            DEFAULT_LIMITS.streamBytes,
          );
        } else if (status === 409 || status === 429 || status >= 500) reconnect();
        else {
          stop();
          // At the first try, these only mean that the server has no such stream.
          if (wasServed && (status === 400 || status === 404)) onDisowned();
        }
      },
      onData: (chunk) => reader?.feed(chunk),
      onEnd: reconnect,
    });
  }

  connect();
  return stop;
}
