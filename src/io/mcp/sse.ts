// The HTTP+SSE transport. One GET stream is the session, and carries every reply. Its first event,
// `endpoint`, gives the URL that requests are posted to.
import type { TransferFailure } from "../http/transfer.ts";
import { type BodyReader, eventReader, type MessageHandler, mediaTypeOf } from "./body.ts";
import { buildBodiless, type Channel, transmit } from "./channel.ts";
import type { LossCause, UpstreamProblem } from "./exchange.ts";
import { createServerMessageHandler } from "./one-way.ts";
import { EVENT_TOO_LARGE, NOT_MCP, refusedProblem, replyProblem } from "./problem.ts";
import { type FailedReply, statusReply } from "./reply.ts";
import { createSseRouter, type SseRouter } from "./sse-router.ts";

interface SseStreamLimits {
  deadline: number;
  signal?: AbortSignal | undefined;
  timeoutProblem: UpstreamProblem;
  /** The size limit of one event. */
  bytes: number;
}

const FRAMING_BYTES = "data: \n\n".length;
const FOREIGN_ORIGIN = refusedProblem(
  "The server's `endpoint` event names no address on the origin of the Connector's URL, so nothing was sent there.",
  "Have the server name a path, or the very scheme, host and port of the Connector's URL. Behind a proxy, set its public URL.",
);

/**
 * Returns undefined unless the URL is on the stream's own origin. Every POST carries the credential, so the
 * server may choose the path but not the host.
 */
function parsePostUrl(data: string, stream: URL): URL | undefined {
  const url = URL.parse(data, stream.href);
  const isSameOrigin = url?.protocol === stream.protocol && url.host === stream.host;
  return isSameOrigin && !url.username && !url.password ? url : undefined;
}

function createStreamHandler(
  channel: Channel,
  router: SseRouter,
  onEndpoint: (data: string) => void,
): MessageHandler {
  const respond = createServerMessageHandler(channel);
  let bytes = 0;
  return {
    onEvent(name, data) {
      bytes = Buffer.byteLength(data) + FRAMING_BYTES;
      if (name === "endpoint" && !channel.router && !router.isClosed) onEndpoint(data);
    },
    onMessage(message) {
      if (message && channel.router && !router.isClosed && !router.deliver(message, bytes)) respond(message);
    },
  };
}

function toFailedReply(failure: TransferFailure | undefined, wasWritten: boolean): FailedReply {
  if (failure?.kind === "network" && !wasWritten) return { kind: "unsent", error: failure.error };
  return { kind: "lost", cause: failure?.kind === "undecodable" ? "malformed" : "cut" };
}

/**
 * Opens the stream, waits for the `endpoint` event, and sets the channel's `router` and `url`. Resolves to
 * undefined on success. A stream that ends is never reopened, because a new stream would be a new session.
 */
export function openSseStream(
  channel: Channel,
  limits: SseStreamLimits,
): Promise<UpstreamProblem | undefined> {
  const { url } = channel;
  const { deadline, signal, timeoutProblem, bytes } = limits;
  const router = createSseRouter();
  let reader: BodyReader | undefined;
  if (signal?.aborted) return Promise.resolve(timeoutProblem);

  return new Promise((resolve) => {
    function finish(problem: UpstreamProblem | undefined, cause: LossCause = "cut"): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(problem);
      if (problem === undefined) return;
      transfer.cancel();
      router.close(cause);
    }
    function fail(reply: FailedReply): void {
      const problem = replyProblem(
        reply,
        { method: "GET", url },
        { time: timeoutProblem, bytes: EVENT_TOO_LARGE },
      );
      finish(problem, reply.kind === "lost" ? reply.cause : "cut");
    }
    function onEndpoint(data: string): void {
      const postUrl = parsePostUrl(data, url);
      if (postUrl) Object.assign(channel, { url: postUrl, router });
      finish(postUrl ? undefined : FOREIGN_ORIGIN);
    }
    const giveUp = (): void => finish(timeoutProblem);
    const onOverflow = (): void => fail({ kind: "lost", cause: "streamBytes" });

    const options = { maxBytes: Number.POSITIVE_INFINITY, longLived: true };
    const transfer = transmit(channel, buildBodiless(channel, "GET"), options, {
      onResponse(status, received) {
        if (status >= 300) fail(statusReply(channel, status, received));
        else if (mediaTypeOf(received) !== "text/event-stream") finish(NOT_MCP);
        else reader = eventReader({ ...createStreamHandler(channel, router, onEndpoint), onOverflow }, bytes);
      },
      onData: (chunk) => reader?.feed(chunk),
      onEnd: (failure) => fail(toFailedReply(failure, transfer.written)),
    });
    const timer = setTimeout(giveUp, deadline - performance.now());
    signal?.addEventListener("abort", giveUp);
    void router.closed.then(() => transfer.cancel());
  });
}
