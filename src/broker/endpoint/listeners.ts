import { SUBSCRIPTION_ID_META_KEY } from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Settings } from "../../io/settings.ts";
import type { Broker } from "../contract.ts";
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

function tooMany(status: number, limit: number, setting: string): Rejection {
  const message = `Too many listening streams: the limit is ${limit} (${setting}). Close one first.`;
  return httpRejection(status, message, { "retry-after": "30" });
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
  const bySubject = new Map<string, number>();
  let closed = false;

  function obstacle({ incoming, identity }: Visit): Rejection | undefined {
    if (!acceptsEvents(incoming)) return NOT_ACCEPTABLE;
    if (closed) return STOPPING;
    if ((bySubject.get(identity.subject) ?? 0) >= callsPerCaller) {
      return tooMany(429, callsPerCaller, "TOOLGRANT_CALLS_PER_CALLER");
    }
    return open.size >= callsPerBroker
      ? tooMany(503, callsPerBroker, "TOOLGRANT_CALLS_PER_BROKER")
      : undefined;
  }

  function tally(subject: string, change: 1 | -1): void {
    const streams = (bySubject.get(subject) ?? 0) + change;
    if (streams === 0) bySubject.delete(subject);
    else bySubject.set(subject, streams);
  }

  function listen(visit: Visit, script: Script, id?: RequestId): Response {
    const rejection = obstacle(visit);
    if (rejection !== undefined) return reject(rejection, id);
    // Its close event has passed, or will never come, so nothing would release the stream.
    if (hasGone(visit.incoming) || visit.outgoing.socket === null) return reject(STOPPING, id);

    const end = relay(broker, visit, script);
    open.add(end);
    tally(visit.identity.subject, 1);
    visit.outgoing.once("close", () => {
      open.delete(end);
      tally(visit.identity.subject, -1);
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
