import type { IncomingHttpHeaders } from "node:http";
import { codeOf, Fault } from "../../core/fault.ts";
import { formatDuration } from "../../core/text/duration.ts";
import type { NetworkGuard } from "./guard.ts";
import type { TransferFailure } from "./transfer.ts";

/** The part of `RequestInit` that jose and openid-client use, plus two limits. */
interface FetchOptions {
  method?: string;
  headers?: RequestInit["headers"];
  body?: RequestInit["body"] | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
  /** The size limit of the response body, after decompression. Default 1 MiB. */
  maxBytes?: number;
  /** Milliseconds for the whole exchange. Default 10 s. */
  timeout?: number;
}

/**
 * A `fetch` that goes through the network guard. It resolves once the whole response has arrived, whatever
 * its status: a redirect is returned, not followed. It throws the Fault `network_refused` or `fetch_failed`,
 * whose message names the host and nothing else that was sent or received.
 */
export type GuardedFetch = (url: string | URL, options?: FetchOptions) => Promise<Response>;

const BODILESS_STATUSES = new Set([204, 205, 304]);
/** These describe the bytes on the wire, not the decoded body. */
const FRAMING_HEADERS = new Set(["content-encoding", "content-length", "transfer-encoding"]);
const CHECK_SERVER = "Check the URL, and that the server is running.";

function fetchFault(message: string, hint = CHECK_SERVER): Fault {
  return new Fault("fetch_failed", message, hint);
}

function transferFault(failure: TransferFailure, host: string, maxBytes: number): Fault {
  if (failure.kind === "too-large") return fetchFault(`The answer of ${host} is over ${maxBytes} bytes.`);
  if (failure.kind === "undecodable") return fetchFault(`The answer of ${host} could not be decompressed.`);
  if (failure.error instanceof Fault) return failure.error;
  const code = codeOf(failure.error) ?? "unknown error";
  const hint = /CERT|^UNABLE_TO/.test(code)
    ? "If a private CA signed its certificate, set NODE_EXTRA_CA_CERTS where toolgrant runs."
    : CHECK_SERVER;
  return fetchFault(`The request to ${host} failed (${code}).`, hint);
}

function toResponse(status: number, received: IncomingHttpHeaders, chunks: Buffer[]): Response {
  const headers = Object.entries(received)
    .filter(([name]) => !FRAMING_HEADERS.has(name))
    .flatMap(([name, values]) => [values ?? []].flat().map((value): [string, string] => [name, value]));
  return new Response(BODILESS_STATUSES.has(status) ? null : Buffer.concat(chunks), { status, headers });
}

/**
 * Uses `Request` to encode a form body and set its content type. Errors from `Request` are replaced, because
 * they quote the header that was refused, which may be a credential.
 */
async function encodeRequest(url: URL, options: FetchOptions): Promise<{ headers: string[]; body?: string }> {
  try {
    const { method = "GET", headers = {}, body = null } = options;
    const request = new Request(url.origin, { method, headers, body } as RequestInit);
    if (!request.headers.has("user-agent")) request.headers.set("user-agent", "toolgrant");
    return { headers: [...request.headers].flat(), ...(body !== null && { body: await request.text() }) };
  } catch {
    throw fetchFault(`The request to ${url.host} cannot be sent.`, "Check its credential for line breaks.");
  }
}

/** For small exchanges of text, such as with an identity provider. No request is ever retried. */
export function guardedFetch(guard: NetworkGuard): GuardedFetch {
  return async (address, options = {}) => {
    const { method = "GET", maxBytes = 1_048_576, timeout = 10_000 } = options;
    const url = URL.parse(String(address));
    if (!url || !/^https?:$/.test(url.protocol)) throw fetchFault("The address is not an HTTP(S) URL.");
    const { headers, body } = await encodeRequest(url, options);
    const timedOut = (): Fault => fetchFault(`${url.host} did not answer within ${formatDuration(timeout)}.`);
    const cancelled = (): Fault =>
      fetchFault(`The request to ${url.host} was stopped before it was answered.`);
    if (options.signal?.aborted) throw cancelled();

    const answer = await new Promise<Parameters<typeof toResponse> | Fault>((resolve) => {
      const seen: Parameters<typeof toResponse> = [0, {}, []];
      const finish = (result: typeof seen | Fault): void => {
        clearTimeout(timer);
        options.signal?.removeEventListener("abort", onAbort);
        transfer.cancel();
        resolve(result);
      };
      const onAbort = (): void => finish(cancelled());
      const transfer = guard.send(
        { url, method: method.toUpperCase(), headers, body, maxBytes },
        {
          onResponse: (status, received) => void seen.splice(0, 2, status, received),
          onData: (chunk) => void seen[2].push(chunk),
          onEnd: (failure) => finish(failure ? transferFault(failure, url.host, maxBytes) : seen),
        },
      );
      const timer = setTimeout(() => finish(timedOut()), timeout);
      options.signal?.addEventListener("abort", onAbort);
    });
    if (answer instanceof Fault) throw answer;
    if (answer[0] > 599) throw fetchFault(`${url.host} answered with the status ${answer[0]}.`);
    return toResponse(...answer);
  };
}
