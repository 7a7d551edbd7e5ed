import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { FIXED_LIMITS } from "../../core/manifest/limits.ts";
import { requestNumber } from "./body.ts";
import type { LossCause } from "./exchange.ts";

/** A request that is waiting for its reply on the SSE stream. */
export interface SseRecipient {
  /**
   * Receives the request's reply or one of its progress notifications, and the size of the event that carried
   * it.
   */
  onDelivery(message: JsonObject, bytes: number): void;
  /** No reply will be delivered: the stream has closed, or the server sent too many requests of its own. */
  onUndeliverable(cause: LossCause): void;
}

/**
 * With `transport: sse`, all of a session's replies arrive on one stream. This routes each message to the
 * request that is waiting for it. A closed router never reopens.
 */
export interface SseRouter {
  readonly isClosed: boolean;
  readonly closed: Promise<void>;
  expect(id: number, recipient: SseRecipient): void;
  forget(id: number): void;
  /**
   * Returns false if the message is addressed to no request, such as a ping. The caller must then handle it.
   */
  deliver(message: JsonObject, bytes: number): boolean;
  close(cause: LossCause): void;
}

/**
 * The id of the request that a reply or a progress notification belongs to. Undefined for any other message.
 */
function relatedRequestId({ id, method, params }: JsonObject): Json | undefined {
  if (typeof method !== "string") return id;
  return method === "notifications/progress" && isJsonObject(params) ? params.progressToken : undefined;
}

export function createSseRouter(): SseRouter {
  const waiting = new Map<unknown, SseRecipient>();
  // How many more requests the server may send us. Such a request does not say which call caused it, so calls
  // that overlap add their `requestsPerCall` limits together.
  let requestsLeft = 0;
  let resolveClosed = (): void => undefined;
  const failAll = (cause: LossCause): void => {
    for (const recipient of [...waiting.values()]) recipient.onUndeliverable(cause);
  };

  const router = {
    isClosed: false,
    closed: new Promise<void>((resolve) => {
      resolveClosed = resolve;
    }),
    expect(id: number, recipient: SseRecipient): void {
      requestsLeft = (waiting.size > 0 ? requestsLeft : 0) + FIXED_LIMITS.requestsPerCall - 1;
      waiting.set(id, recipient);
    },
    forget: (id: number): void => void waiting.delete(id),
    deliver(message: JsonObject, bytes: number): boolean {
      const requestId = relatedRequestId(message);
      if (requestId !== undefined) {
        waiting.get(requestNumber(requestId))?.onDelivery(message, bytes);
        return true;
      }
      const isCounted = (message.id ?? null) !== null && message.method !== "ping" && waiting.size > 0;
      if (!isCounted || --requestsLeft >= 0) return false;
      failAll("requestsPerCall");
      return true;
    },
    close(cause: LossCause): void {
      if (router.isClosed) return;
      router.isClosed = true;
      resolveClosed();
      // If several calls are waiting, nobody knows whose event was too large, so each is told only that the
      // stream was cut.
      failAll(cause === "streamBytes" && waiting.size > 1 ? "cut" : cause);
    },
  };
  return router;
}
