import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Settings } from "../../io/settings.ts";
import type { Broker } from "../contract.ts";
import { createShares, type Holder } from "../limits/quota.ts";
import { acceptsEvents, alreadySent, eventOf, hasGone, startEvents } from "./events.ts";
import { invalidParams, type Message } from "./message.ts";
import { httpRejection, type Rejection, type RequestId, reject } from "./responses.ts";
import type { Visit } from "./visit.ts";

export interface Listeners {
  /** The GET stream of a 2025 client. */
  stream(visit: Visit): Response;
  /** The `subscriptions/listen` of a 2026 client. */
  subscribe(visit: Visit, id: RequestId, params: Message["params"]): Response;
  close(): void;
}

/** What one stream says, already framed. */
interface Script {
  opening: string;
  changed: string;
  closing: string;
}

/** Well inside the 60 s after which common proxies drop a silent connection. */
const KEEP_ALIVE_MS = 15_000;
const COMMENT = ": keep-alive\n\n";
const LIST_CHANGED = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
const GET_SCRIPT: Script = { opening: COMMENT, changed: eventOf(LIST_CHANGED), closing: "" };

const NOT_ACCEPTABLE = httpRejection(406, "To listen, send Accept: text/event-stream.");
const STOPPING = httpRejection(503, "This broker is stopping. Try again.", { "retry-after": "1" });

const SET_BY: Record<Holder, string> = {
  caller: "TOOLGRANT_CALLS_PER_CALLER",
  dispatcher: "for one dispatcher's runs, half of TOOLGRANT_CALLS_PER_BROKER",
  broker: "TOOLGRANT_CALLS_PER_BROKER",
};

function tooMany(holder: Holder, limit: number): Rejection {
  const message = `Too many listening streams: the limit is ${limit} (${SET_BY[holder]}). Close one first.`;
  return httpRejection(holder === "broker" ? 503 : 429, message, { "retry-after": "30" });
}

function subscriptionScript(id: RequestId, notifications: JsonObject): Script {
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
  const method = "notifications/subscriptions/acknowledged";
  return {
    opening: eventOf({ jsonrpc: "2.0", method, params: { notifications, _meta } }),
    changed: eventOf({ ...LIST_CHANGED, params: { _meta } }),
    closing: eventOf({ jsonrpc: "2.0", id, result: { resultType: "complete", _meta } }),
  };
}

/** Relays one caller's events until either side ends the stream. Returns how to end it. */
function relay(broker: Broker, { outgoing, identity, connector }: Visit, script: Script): () => void {
  const write = (frame: string): void => {
    // A client that has stopped reading is cut off: it will list again when it comes back.
    if (outgoing.writableNeedDrain) outgoing.destroy();
    else if (!outgoing.writableEnded) outgoing.write(frame);
  };
  const end = (frame: string): void => {
    write(frame);
    outgoing.end();
  };
  // Otherwise the socket would outlive the stream, and hold up a server that is closing.
  outgoing.setHeader("connection", "close");
  startEvents(outgoing);
  write(script.opening);
  const unwatch = broker.watch(identity, connector, (event) =>
    event === "list-changed" ? write(script.changed) : end(""),
  );
  const timer = setInterval(write, KEEP_ALIVE_MS, COMMENT).unref();
  outgoing.once("close", () => {
    clearInterval(timer);
    unwatch();
  });
  return () => end(script.closing);
}

/** Streams have the same caps as calls in flight, counted apart from them. */
export function createListeners(
  broker: Broker,
  { callsPerCaller, callsPerBroker }: Pick<Settings, "callsPerCaller" | "callsPerBroker">,
): Listeners {
  const open = new Set<() => void>();
  const streams = createShares(callsPerCaller, callsPerBroker);
  let closed = false;

  function listen(visit: Visit, script: Script, id?: RequestId): Response {
    const { incoming, outgoing, identity } = visit;
    if (!acceptsEvents(incoming)) return reject(NOT_ACCEPTABLE, id);
    // If it has gone, its close event has passed or will never come, so nothing would release the stream.
    if (closed || hasGone(incoming) || outgoing.socket === null) return reject(STOPPING, id);
    const full = streams.take(identity);
    if (full) return reject(tooMany(full, streams.limits[full]), id);

    const end = relay(broker, visit, script);
    open.add(end);
    outgoing.once("close", () => {
      open.delete(end);
      streams.giveBack(identity);
    });
    return alreadySent();
  }

  return {
    stream: (visit) => listen(visit, GET_SCRIPT),
    subscribe(visit, id, { notifications }) {
      if (!isJsonObject(notifications))
        return reject(invalidParams("params.notifications must be an object."), id);
      if (notifications.toolsListChanged === true) {
        return listen(visit, subscriptionScript(id, { toolsListChanged: true }), id);
      }
      // Nothing else is offered, so the subscription is empty and ends at once.
      const { opening, closing } = subscriptionScript(id, {});
      startEvents(visit.outgoing);
      visit.outgoing.end(opening + closing);
      return alreadySent();
    },
    close() {
      closed = true;
      for (const end of open) end();
    },
  };
}
