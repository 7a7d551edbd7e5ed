import type { IncomingMessage } from "node:http";
import { isJsonContentType } from "@modelcontextprotocol/server";
import type { Json } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import type { MemoryReservation } from "../limits/memory.ts";
import { type HttpRejection, httpRejection, RPC_CODES } from "./responses.ts";

type ParsedBody = { json: Json } | HttpRejection;

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_BODY_VALUES = 500_000;
/** Roughly how much memory a parsed JSON value and a received chunk take, besides their text. */
const BYTES_PER_VALUE = 32;
const BYTES_PER_CHUNK = 256;

const TOO_LARGE = httpRejection(413, "The request body is over the limit of 4 MiB.");
const TOO_MANY_VALUES = httpRejection(413, "The request body is over the limit of 500,000 JSON values.");
const NO_MEMORY = httpRejection(429, "Too many large requests are in flight. Try again shortly.", {
  "retry-after": "1",
});
const NOT_JSON = httpRejection(415, "Send the body uncompressed, with Content-Type: application/json.");
const TRUNCATED: HttpRejection = {
  status: 400,
  code: RPC_CODES.parseError,
  message: "The request body was cut short.",
};
const INVALID_JSON: HttpRejection = {
  status: 400,
  code: RPC_CODES.parseError,
  message: "The body is not JSON in UTF-8.",
};

const utf8 = new TextDecoder("utf-8", { fatal: true });

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * Counts the commas and opening brackets of JSON as its chunks arrive, which is about how many values it has.
 * Parsed, `[{},{},…]` takes twenty times its length, so length alone does not bound memory.
 */
export function jsonValueCounter(): (chunk: Uint8Array) => number {
  let values = 0;
  let inString = false;
  let escaped = false;
  return (chunk) => {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === COMMA || byte === BRACKET || byte === BRACE) values++;
    }
    return values;
  };
}

function parse(chunks: Buffer[]): ParsedBody {
  try {
    return { json: parseJson(utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))) };
  } catch {
    return INVALID_JSON;
  }
}

/**
 * Reads and parses a JSON body within the limits above. It uses Node's stream events, since a web stream would
 * cost more than the rest of the call.
 */
export function readBody(
  incoming: IncomingMessage,
  reservation: MemoryReservation,
): ParsedBody | Promise<ParsedBody> {
  const { headers } = incoming;
  const encoded = (headers["content-encoding"] ?? "identity") !== "identity";
  if (encoded || !isJsonContentType(headers["content-type"])) return NOT_JSON;
  if (Number(headers["content-length"]) > MAX_BODY_BYTES) return TOO_LARGE;
  if (incoming.destroyed) return TRUNCATED;

  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const countValues = jsonValueCounter();
    let bytes = 0;
    const finish = (body: ParsedBody): void => {
      incoming.off("data", onData).off("end", onEnd).off("close", onClose);
      resolve(body);
    };
    const onEnd = (): void => finish(parse(chunks));
    const onClose = (): void => finish(TRUNCATED);
    const refuse = (rejection: HttpRejection): void => {
      incoming.pause();
      finish(rejection);
    };
    const onData = (chunk: Buffer): void => {
      bytes += chunk.length;
      chunks.push(chunk);
      const values = countValues(chunk);
      if (bytes > MAX_BODY_BYTES) refuse(TOO_LARGE);
      else if (values > MAX_BODY_VALUES) refuse(TOO_MANY_VALUES);
      else if (!reservation.growTo(bytes + values * BYTES_PER_VALUE + chunks.length * BYTES_PER_CHUNK))
        refuse(NO_MEMORY);
    };
    incoming.on("data", onData).on("end", onEnd).on("close", onClose);
  });
}
