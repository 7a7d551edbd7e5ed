import { createServer, type RequestListener, type Server, type ServerOptions, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { codeOf } from "../../core/fault.ts";

/** Node's 16 KiB ends at about 300 GUID groups in a JWT. This has room for 1,000 groups of 190 characters. */
const MAX_HEADER_BYTES = 256 * 1024;
/** A socket that is closed with unread input is reset, and its client may then never read the answer. */
const LINGER_MS = 2_000;

/** In the form of the API's errors, so that the SDK and the commands show it. */
const HEADERS_TOO_LARGE = JSON.stringify({
  status: 431,
  code: "invalid_input",
  detail: `The request's headers are over the limit of ${MAX_HEADER_BYTES / 1024} KiB.`,
  hint: "If its token is that large, have the identity provider put fewer groups in it.",
});

/** A handler of `clientError` replaces Node's, so it has to give Node's other answers too. */
const OTHER_STATUSES: Record<string, number> = {
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

function rawResponse(status: number, body = ""): string {
  const type = body && "content-type: application/problem+json\r\n";
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n${type}content-length: ${body.length}\r\n\r\n${body}`;
}

function rejectUnparsed(failure: Error, socket: Duplex): void {
  const code = codeOf(failure) ?? "";
  const { _httpMessage: reply } = socket as { _httpMessage?: { headersSent: boolean } };
  const canAnswer = socket.writable && !reply?.headersSent;
  if (code !== "HPE_HEADER_OVERFLOW") {
    if (canAnswer) socket.write(rawResponse(OTHER_STATUSES[code] ?? 400));
    socket.destroy();
  } else if (!socket.writableEnded) {
    // The parser reports the overflow again for each chunk that arrives after it.
    socket.end(canAnswer ? rawResponse(431, HEADERS_TOO_LARGE) : "");
    setTimeout(() => socket.destroy(), LINGER_MS).unref();
  }
}

/** A server for requests that carry a caller's token. Past the limit it says why, where Node sends no body. */
export function createHttpServer(options: ServerOptions, listener: RequestListener): Server {
  return createServer({ ...options, maxHeaderSize: MAX_HEADER_BYTES }, listener).on(
    "clientError",
    rejectUnparsed,
  );
}
