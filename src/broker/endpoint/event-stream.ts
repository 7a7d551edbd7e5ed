// Server-sent events, written straight to Node's response.

import type { IncomingMessage, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { JsonObject } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";

export function acceptsEventStream({ headers: { accept = "*/*" } }: IncomingMessage): boolean {
  return /text\/event-stream|text\/\*|\*\/\*/i.test(accept);
}

export function hasDisconnected(incoming: IncomingMessage): boolean {
  return !incoming.socket.writable;
}

export function startEventStream(outgoing: ServerResponse): void {
  outgoing.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  });
}

export function formatEvent(message: JsonObject): string {
  return `event: message\ndata: ${stringifyJson(message)}\n\n`;
}

/**
 * Tells Hono that the response has already been written. It is cloned because a clone is always a native
 * Response. If another Hono server started before this module was loaded, the original is not native, and Hono
 * would send a second response.
 */
export function alreadySent(): Response {
  return RESPONSE_ALREADY_SENT.clone();
}
