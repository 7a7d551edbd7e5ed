import type { IncomingMessage } from "node:http";
import { isJsonContentType } from "@modelcontextprotocol/server";
import type { Json } from "../../core/json.ts";
import type { Room } from "../limits/memory.ts";
import { httpRejection, type Rejection, RPC } from "./responses.ts";
import { valueCounter } from "./values.ts";

type Body = { json: Json } | Rejection;

const BODY_BYTES = 4 * 1024 * 1024;
const BODY_VALUES = 500_000;
/** Roughly what each takes in memory, besides its text. */
const VALUE_COST = 32;
const CHUNK_COST = 256;

const TOO_LARGE = httpRejection(413, "The request body is over the limit of 4 MiB.");
const TOO_MANY = httpRejection(413, "The request body is over the limit of 500,000 JSON values.");
const NO_ROOM = httpRejection(429, "Too many large requests are in flight. Try again shortly.", {
  "retry-after": "1",
});
const NOT_JSON = httpRejection(415, "Send the body uncompressed, with Content-Type: application/json.");
const CUT: Rejection = { status: 400, code: RPC.parseError, message: "The request body was cut short." };
const UNPARSED: Rejection = { status: 400, code: RPC.parseError, message: "The body is not JSON in UTF-8." };

const utf8 = new TextDecoder("utf-8", { fatal: true });

function parse(chunks: Buffer[]): Body {
  try {
    return { json: JSON.parse(utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))) };
  } catch {
    return UNPARSED;
  }
}

/** Reads Node's request by its events: a web stream would cost more than the rest of the call. */
export function readBody(incoming: IncomingMessage, room: Room): Body | Promise<Body> {
  const { headers } = incoming;
  const encoded = (headers["content-encoding"] ?? "identity") !== "identity";
  if (encoded || !isJsonContentType(headers["content-type"])) return NOT_JSON;
  if (Number(headers["content-length"]) > BODY_BYTES) return TOO_LARGE;
  if (incoming.destroyed) return CUT;

  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const countValues = valueCounter();
    let bytes = 0;
    const finish = (body: Body): void => {
      incoming.off("data", onData).off("end", onEnd).off("close", onClose);
      resolve(body);
    };
    const onEnd = (): void => finish(parse(chunks));
    const onClose = (): void => finish(CUT);
    const refuse = (rejection: Rejection): void => {
      incoming.pause();
      finish(rejection);
    };
    const onData = (chunk: Buffer): void => {
      bytes += chunk.length;
      chunks.push(chunk);
      const values = countValues(chunk);
      if (bytes > BODY_BYTES) refuse(TOO_LARGE);
      else if (values > BODY_VALUES) refuse(TOO_MANY);
      else if (!room.fits(bytes + values * VALUE_COST + chunks.length * CHUNK_COST)) refuse(NO_ROOM);
    };
    incoming.on("data", onData).on("end", onEnd).on("close", onClose);
  });
}
