// Parsers for the two forms of an MCP response body: JSON, and a stream of server-sent events (SSE).

import type { IncomingHttpHeaders } from "node:http";
import { createParser } from "eventsource-parser";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";

/** Turns the bytes of one response into JSON-RPC messages. */
export interface BodyReader {
  feed(chunk: Buffer): void;
  end(): void;
}

/** Receives what a `BodyReader` has parsed. */
export interface MessageHandler {
  /** `message` is undefined for text that is not a JSON object. */
  onMessage(message: JsonObject | undefined): void;
  /** Called for every SSE event, whatever its name, before `onMessage` is called for the messages in it. */
  onEvent?(name: string, data: string): void;
  onEventId?(id: string): void;
  onRetry?(milliseconds: number): void;
  /** One event was larger than `maxEventSize`. The reader must not be fed again. */
  onOverflow?(): void;
}

const UTF8 = new TextDecoder();
/** A timer with a much longer delay would overflow, and fire at once. */
const MAX_RETRY_MS = 2 ** 30;

function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** An array is a batch of messages, which MCP 2025-03-26 allows. */
function emitMessages(value: unknown, handler: MessageHandler): void {
  for (const one of Array.isArray(value) ? value : [value])
    handler.onMessage(isJsonObject(one) ? one : undefined);
}

/**
 * The request that an id or a progress token from the server refers to. Ours are numbers, and like the official
 * SDKs we accept one that comes back as a string.
 */
export function requestNumber(id: Json | undefined): number | undefined {
  if (typeof id === "string") return Number(id);
  return typeof id === "number" ? id : undefined;
}

export function mediaTypeOf(headers: IncomingHttpHeaders): string | undefined {
  return String(headers["content-type"]).split(";", 1)[0]?.trim().toLowerCase();
}

/** Whether a request for an event stream that got this status is worth making again a little later. */
export function isBusyStatus(status: number): boolean {
  return status === 409 || status === 429 || status >= 500;
}

/** Collects the whole body, then calls `done`. `value` is undefined if the text is not JSON. */
export function textReader(done: (text: string, value: unknown) => void): BodyReader {
  const chunks: Buffer[] = [];
  return {
    feed: (chunk) => void chunks.push(chunk),
    end() {
      const text = UTF8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
      done(text, tryParseJson(text));
    },
  };
}

export function jsonReader(handler: MessageHandler): BodyReader {
  return textReader((_, value) => emitMessages(value, handler));
}

export function eventReader(handler: MessageHandler, maxEventSize?: number): BodyReader {
  const decoder = new TextDecoder();
  const parser = createParser({
    maxBufferSize: maxEventSize,
    onEvent({ id, event = "message", data }) {
      handler.onEvent?.(event, data);
      if (id) handler.onEventId?.(id);
      // An empty event only announces an id to resume from.
      if (event === "message" && data !== "") emitMessages(tryParseJson(data), handler);
    },
    onRetry: (milliseconds) => handler.onRetry?.(Math.min(milliseconds, MAX_RETRY_MS)),
    onError: ({ type }) => type === "max-buffer-size-exceeded" && handler.onOverflow?.(),
  });
  return { feed: (chunk) => parser.feed(decoder.decode(chunk, { stream: true })), end() {} };
}
