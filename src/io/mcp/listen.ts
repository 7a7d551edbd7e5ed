import { DEFAULT_LIMITS } from "../../core/manifest/limits.ts";
import type { HttpTransfer } from "../http/transfer.ts";
import { type BodyReader, eventReader, mediaTypeOf } from "./body.ts";
import { buildBodiless, buildRequest, type Channel } from "./channel.ts";
import { createServerMessageHandler } from "./one-way.ts";

const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
/** A stream that stayed open this long counts as healthy, and resets the backoff. */
const HEALTHY_AFTER_MS = 5_000;

/**
 * Keeps open the stream on which a server sends messages outside any call: pings, and notifications that its
 * tools changed. Reconnects with backoff. Calls `onSessionLost` if the server served the stream before and
 * now no longer knows the session. Returns a function that stops listening.
 */
export function listenToServer(channel: Channel, onSessionLost: () => void): () => void {
  const respond = createServerMessageHandler(channel);
  let transfer: HttpTransfer | undefined;
  let timer: NodeJS.Timeout | undefined;
  let delay = MIN_BACKOFF_MS;
  let wasServed = false;

  function stop(): void {
    clearTimeout(timer);
    transfer?.cancel();
  }

  function connect(): void {
    const { method, headers, body } = channel.modern
      ? buildRequest(channel, "subscriptions/listen", { notifications: { toolsListChanged: true } })
      : buildBodiless(channel, "GET");
    const startedAt = performance.now();
    let reader: BodyReader | undefined;
    const reconnect = (): void => {
      stop();
      if (performance.now() - startedAt > HEALTHY_AFTER_MS) delay = MIN_BACKOFF_MS;
      timer = setTimeout(connect, delay).unref();
      delay = Math.min(delay * 2, MAX_BACKOFF_MS);
    };
    const request = {
      url: channel.url,
      method,
      headers,
      body,
      maxBytes: Number.POSITIVE_INFINITY,
      longLived: true,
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
          // If the stream was never served, 400 and 404 only mean that the server does not offer one.
          if (wasServed && (status === 400 || status === 404)) onSessionLost();
        }
      },
      onData: (chunk) => reader?.feed(chunk),
      onEnd: reconnect,
    });
  }

  connect();
  return stop;
}
