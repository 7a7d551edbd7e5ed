import type { IncomingMessage } from "node:http";
import { isJsonContentType } from "@modelcontextprotocol/server";
import type { Json } from "../../core/json.ts";
import { httpRejection, type Rejection, RPC } from "./responses.ts";

type Body = { json: Json } | Rejection;

const BODY_BYTES = 4 * 1024 * 1024;

const TOO_LARGE = httpRejection(413, "The request body is over the limit of 4 MiB.");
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
export function readBody(incoming: IncomingMessage): Body | Promise<Body> {
  const { headers } = incoming;
  const encoded = (headers["content-encoding"] ?? "identity") !== "identity";
  if (encoded || !isJsonContentType(headers["content-type"])) return NOT_JSON;
  if (Number(headers["content-length"]) > BODY_BYTES) return TOO_LARGE;
  if (incoming.destroyed) return CUT;

  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const finish = (body: Body): void => {
      incoming.off("data", onData).off("end", onEnd).off("close", onClose);
      resolve(body);
    };
    const onEnd = (): void => finish(parse(chunks));
    const onClose = (): void => finish(CUT);
    const onData = (chunk: Buffer): void => {
      bytes += chunk.length;
      chunks.push(chunk);
      if (bytes <= BODY_BYTES) return;
      incoming.pause();
      finish(TOO_LARGE);
    };
    incoming.on("data", onData).on("end", onEnd).on("close", onClose);
  });
}
