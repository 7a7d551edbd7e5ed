// The long-lived streams on which clients hear that their tool list has changed.
import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Settings } from "../../io/settings.ts";
import { createQuota, type QuotaScope } from "../limits/quota.ts";
import type { Broker } from "../types.ts";
import {
  acceptsEventStream,
  alreadySent,
  formatEvent,
  hasDisconnected,
  startEventStream,
} from "./event-stream.ts";
import { invalidParams, type RequestContext, type RpcMessage } from "./message.ts";
import { type HttpRejection, httpRejection, type RequestId, rejectionResponse } from "./responses.ts";

export interface NotificationStreams {
  /** The GET stream of a 2025 client. */
  stream(context: RequestContext): Response;
  /** The `subscriptions/listen` of a 2026 client. */
  subscribe(context: RequestContext, id: RequestId, params: RpcMessage["params"]): Response;
  close(): void;
}

/** What one stream sends at its start, on a change and at its end, already formatted as server-sent events. */
interface StreamFrames {
  opening: string;
  changed: string;
  closing: string;
}

/** Well inside the 60 s after which common proxies drop a silent connection. */
const KEEP_ALIVE_MS = 15_000;
const KEEP_ALIVE_FRAME = ": keep-alive\n\n";
const LIST_CHANGED = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
const GET_FRAMES: StreamFrames = {
  opening: KEEP_ALIVE_FRAME,
  changed: formatEvent(LIST_CHANGED),
  closing: "",
};

const NOT_ACCEPTABLE = httpRejection(406, "To listen, send Accept: text/event-stream.");
const STOPPING = httpRejection(503, "This broker is stopping. Try again.", { "retry-after": "1" });

const LIMIT_SETTINGS: Record<QuotaScope, string> = {
  caller: "TOOLGRANT_CALLS_PER_CALLER",
  dispatcher: "for one dispatcher's runs, half of TOOLGRANT_CALLS_PER_BROKER",
  broker: "TOOLGRANT_CALLS_PER_BROKER",
};

function tooManyStreams(scope: QuotaScope, limit: number): HttpRejection {
  const message = `Too many listening streams: the limit is ${limit} (${LIMIT_SETTINGS[scope]}). Close one first.`;
  return httpRejection(scope === "broker" ? 503 : 429, message, { "retry-after": "30" });
}

function subscriptionFrames(id: RequestId, notifications: JsonObject): StreamFrames {
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
  const method = "notifications/subscriptions/acknowledged";
  return {
    opening: formatEvent({ jsonrpc: "2.0", method, params: { notifications, _meta } }),
    changed: formatEvent({ ...LIST_CHANGED, params: { _meta } }),
    closing: formatEvent({ jsonrpc: "2.0", id, result: { resultType: "complete", _meta } }),
  };
}

/** Relays one caller's events until either side ends the stream. Returns a function that ends it. */
function relay(
  broker: Broker,
  { outgoing, identity, connector }: RequestContext,
  frames: StreamFrames,
): () => void {
  const write = (frame: string): void => {
    // A client that has stopped reading is disconnected. It lists the tools again when it reconnects.
    if (outgoing.writableNeedDrain) outgoing.destroy();
    else if (!outgoing.writableEnded) outgoing.write(frame);
  };
  const end = (frame: string): void => {
    write(frame);
    outgoing.end();
  };
  // Otherwise the socket would outlive the stream, and hold up a server that is closing.
  outgoing.setHeader("connection", "close");
  startEventStream(outgoing);
  write(frames.opening);
  const unwatch = broker.watch(identity, connector, (event) =>
    event === "list-changed" ? write(frames.changed) : end(""),
  );
  const timer = setInterval(write, KEEP_ALIVE_MS, KEEP_ALIVE_FRAME).unref();
  outgoing.once("close", () => {
    clearInterval(timer);
    unwatch();
  });
  return () => end(frames.closing);
}

/** Streams have the same limits as calls in flight, but are counted separately. */
export function createNotificationStreams(
  broker: Broker,
  { callsPerCaller, callsPerBroker }: Pick<Settings, "callsPerCaller" | "callsPerBroker">,
): NotificationStreams {
  const open = new Set<() => void>();
  const streams = createQuota(callsPerCaller, callsPerBroker);
  let closed = false;

  function listen(context: RequestContext, frames: StreamFrames, id?: RequestId): Response {
    const { incoming, outgoing, identity } = context;
    if (!acceptsEventStream(incoming)) return rejectionResponse(NOT_ACCEPTABLE, id);
    // If the client has disconnected, or the response has no socket yet, the close event has already fired or
    // may never fire, so nothing would release the stream.
    if (closed || hasDisconnected(incoming) || outgoing.socket === null)
      return rejectionResponse(STOPPING, id);
    const exceeded = streams.take(identity);
    if (exceeded) return rejectionResponse(tooManyStreams(exceeded, streams.limits[exceeded]), id);

    const end = relay(broker, context, frames);
    open.add(end);
    outgoing.once("close", () => {
      open.delete(end);
      streams.release(identity);
    });
    return alreadySent();
  }

  return {
    stream: (context) => listen(context, GET_FRAMES),
    subscribe(context, id, { notifications }) {
      if (!isJsonObject(notifications))
        return rejectionResponse(invalidParams("params.notifications must be an object."), id);
      if (notifications.toolsListChanged === true) {
        return listen(context, subscriptionFrames(id, { toolsListChanged: true }), id);
      }
      // No other notification is offered, so the subscription is empty and ends at once.
      const { opening, closing } = subscriptionFrames(id, {});
      startEventStream(context.outgoing);
      context.outgoing.end(opening + closing);
      return alreadySent();
    },
    close() {
      closed = true;
      for (const end of open) end();
    },
  };
}
