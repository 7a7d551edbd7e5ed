// Sends one JSON-RPC message and waits for its reply, within limits on time, size and the number of requests.
import type { IncomingHttpHeaders } from "node:http";
import { Fault } from "../../core/fault.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { FIXED_LIMITS } from "../../core/manifest/limits.ts";
import type { HttpTransfer, ResponseHandler, TransferFailure } from "../http/transfer.ts";
import {
  type BodyReader,
  eventReader,
  isBusyStatus,
  jsonReader,
  type MessageHandler,
  mediaTypeOf,
  requestNumber,
  textReader,
} from "./body.ts";
import { buildBodiless, type Channel, isStateful, type OutboundMessage, transmit } from "./channel.ts";
import type { LossCause } from "./exchange.ts";
import { createServerMessageHandler } from "./one-way.ts";
import {
  classifyErrorBody,
  type HttpErrorReply,
  readRpcError,
  statusReply,
  type UpstreamReply,
} from "./reply.ts";
import type { SseRecipient } from "./sse-router.ts";

export interface RequestLimits {
  /**
   * On the clock of `performance.now()`. A missed deadline and an aborted `signal` are both reported as
   * `callTime`.
   */
  deadline: number;
  /** The longest wait, in milliseconds, without a progress notification for this request. */
  silenceTime: number;
  /** The size limit of the response, with all of its resumptions. */
  bytes: number;
  signal?: AbortSignal | undefined;
  onProgress?: (params: JsonObject) => void;
}

/**
 * How long the rest of a response is read after its reply has arrived, so that the connection can be reused.
 */
const LINGER_MS = 1_000;
/** How long the body of an error status is waited for. The status alone will do if the body never ends. */
const ERROR_BODY_TIME_MS = 2_000;
/** The wait before a resumption, if the server names none, grows by this step up to the maximum. */
const RESUME_STEP_MS = 100;
const MAX_RESUME_DELAY_MS = 1_000;
/** A server that says `retry: 0` is not polled any faster than this. */
const MIN_RESUME_DELAY_MS = 25;
const STREAM_ENDED = new Fault("upstream_unreachable", "The server had ended its SSE stream.", "Try again.");

/**
 * One message, from when it is sent until its reply is known. The reply can arrive as the POST's JSON body,
 * on the POST's event stream, on a GET that resumes that stream, or through the channel's SSE router. The
 * message itself is sent only by the constructor.
 *
 * This is a class, not a closure, because one is made for every call.
 */
class PendingRequest implements ResponseHandler, MessageHandler, SseRecipient {
  readonly #channel: Channel;
  readonly #id: number | undefined;
  readonly #limits: RequestLimits;
  /** Undefined once the request has settled. */
  #resolve: ((reply: UpstreamReply) => void) | undefined;
  #transfer: HttpTransfer;
  #reader: BodyReader | undefined;
  #serverMessageHandler: ((message: JsonObject) => void) | undefined;
  #timer: NodeJS.Timeout;
  /** Waits for the next resumption, or for the body of an error status. */
  #stepTimer: NodeJS.Timeout | undefined;
  #lastProgressAt = performance.now();
  /**
   * Counts the POST, each resumption that failed, and each request from the server other than a ping. The
   * resumptions that a server does serve are its way of being polled, and only time bounds them.
   */
  #requestCount = 1;
  #resumptions = 0;
  /** Bytes that arrived on earlier transfers, or through the SSE router. */
  #earlierBytes = 0;
  /** Set while the body of an error status is being read. */
  #httpError: HttpErrorReply | undefined;
  #sessionId: string | undefined;
  #lastEventId: string | undefined;
  #retryDelay: number | undefined;
  /** The reply will come through the SSE router, so it no longer matters how the POST ends. */
  #isAccepted = false;
  #isTransferOpen = true;
  /** Set once a message has come that is not the reply. If it is an error that names no request, with its text. */
  #malformed: { text: string | undefined } | undefined;

  constructor(
    channel: Channel,
    outgoing: OutboundMessage,
    limits: RequestLimits,
    resolve: (reply: UpstreamReply) => void,
  ) {
    this.#channel = channel;
    this.#id = outgoing.id;
    this.#limits = limits;
    this.#resolve = resolve;
    this.#transfer = this.#send(outgoing);
    this.#timer = this.#startTimer(Math.min(limits.silenceTime, limits.deadline - this.#lastProgressAt));
    limits.signal?.addEventListener("abort", this);
    if (this.#id !== undefined) channel.router?.expect(this.#id, this);
  }

  /** Called when the signal aborts: this object is its own event listener. */
  handleEvent(): void {
    this.#lose("callTime");
  }

  onResponse(status: number, headers: IncomingHttpHeaders): void {
    if (this.#isAccepted) return;
    const type = mediaTypeOf(headers);
    if (this.#resumptions > 0) {
      // This is the status of the resuming GET. It must not be reported as the call's status, because a 401
      // or 404 there would be taken as proof that the call did not run.
      if (status === 200 && type === "text/event-stream") this.#reader = eventReader(this);
      else if (!isBusyStatus(status)) this.#lose("cut");
      return;
    }
    this.#sessionId = headers["mcp-session-id"]?.toString();
    if (status >= 400) this.#readErrorBody(statusReply(this.#channel, status, headers));
    else if (status >= 300) this.#settle(statusReply(this.#channel, status, headers));
    else if (this.#id === undefined) this.#succeed({});
    else if (this.#channel.router?.isClosed) this.#lose("cut");
    else if (this.#channel.router) this.#isAccepted = true;
    else if (type === "text/event-stream") this.#reader = eventReader(this);
    else if (type === "application/json") this.#reader = jsonReader(this);
    else this.#lose("malformed");
  }

  onData(chunk: Buffer): void {
    if (this.#resolve) this.#reader?.feed(chunk);
  }

  onEnd(failure: TransferFailure | undefined): void {
    this.#isTransferOpen = false;
    if (!this.#resolve) clearTimeout(this.#timer);
    else if (this.#isAccepted) return;
    else if (failure?.kind === "too-large") this.#lose("streamBytes");
    else if (failure?.kind === "undecodable") this.#lose("malformed");
    else if (!this.#transfer.written) this.#lose("cut", failure?.error);
    else {
      if (!failure) this.#reader?.end();
      this.#resumeOrLose();
    }
  }

  onEventId(id: string): void {
    this.#lastEventId = id;
  }

  onRetry(milliseconds: number): void {
    this.#retryDelay = milliseconds;
  }

  onMessage(message: JsonObject | undefined): void {
    if (!this.#resolve) return;
    if (typeof message?.method === "string") this.#handleServerMessage(message);
    else if (message === undefined || requestNumber(message.id) !== this.#id)
      this.#malformed = {
        text: message && (message.id ?? null) === null ? readRpcError(message)?.text : undefined,
      };
    else if (isJsonObject(message.result) && !message.error) this.#succeed(message.result);
    else {
      const error = readRpcError(message);
      if (error) this.#settle(error);
      else this.#lose("malformed");
    }
  }

  onDelivery(message: JsonObject, bytes: number): void {
    this.#isAccepted = true;
    this.#httpError = undefined;
    this.#reader = undefined;
    clearTimeout(this.#stepTimer);
    this.#earlierBytes += bytes;
    if (this.#earlierBytes > this.#limits.bytes) this.#lose("streamBytes");
    else this.onMessage(message);
  }

  onUndeliverable(cause: LossCause): void {
    // If the stream was cut while the POST is in flight, wait for the POST: its status may still prove that
    // the call did not run.
    if (cause !== "cut" || this.#isAccepted || !this.#transfer.written) this.#lose(cause, STREAM_ENDED);
  }

  #send(message: OutboundMessage): HttpTransfer {
    return transmit(this.#channel, message, { maxBytes: this.#limits.bytes - this.#earlierBytes }, this);
  }

  #readErrorBody(reply: HttpErrorReply): void {
    this.#httpError = reply;
    this.#reader = textReader((text, value) =>
      this.#settle(classifyErrorBody(reply, { text, value }, this.#id, isStateful(this.#channel))),
    );
    this.#stepTimer = setTimeout(() => this.#lose("cut"), ERROR_BODY_TIME_MS);
  }

  #handleServerMessage(message: JsonObject): void {
    const { method, params, id } = message;
    if (method === "notifications/progress") {
      if (!isJsonObject(params) || requestNumber(params.progressToken) !== this.#id) return;
      this.#lastProgressAt = performance.now();
      this.#limits.onProgress?.(params);
    } else if ((id ?? null) === null || method === "ping" || this.#countRequest()) {
      this.#serverMessageHandler ??= createServerMessageHandler(this.#channel);
      this.#serverMessageHandler(message);
    }
  }

  #countRequest(): boolean {
    if (++this.#requestCount <= FIXED_LIMITS.requestsPerCall) return true;
    this.#lose("requestsPerCall");
    return false;
  }

  /**
   * The response ended without a reply. In the legacy era, a GET with `Last-Event-ID` asks for the rest of
   * the stream. That GET has no body, so it cannot run the call again.
   */
  #resumeOrLose(): void {
    if (!this.#resolve) return;
    const lastEventId = this.#channel.modern ? undefined : this.#lastEventId;
    if (lastEventId === undefined) this.#lose(this.#malformed ? "malformed" : "cut");
    else if (this.#reader || this.#countRequest()) {
      const resume = (): void => {
        this.#earlierBytes += this.#transfer.bytes;
        this.#resumptions++;
        this.#reader = undefined;
        this.#isTransferOpen = true;
        this.#transfer = this.#send(buildBodiless(this.#channel, "GET", "last-event-id", lastEventId));
      };
      const delay =
        this.#retryDelay ?? Math.min(RESUME_STEP_MS * (this.#resumptions + 1), MAX_RESUME_DELAY_MS);
      this.#stepTimer = setTimeout(resume, Math.max(delay, MIN_RESUME_DELAY_MS));
    }
  }

  /**
   * One timer serves both the deadline and the silence limit. Progress only updates `#lastProgressAt`; when
   * the timer fires, it works out the time that is left and starts again if there is any.
   */
  #startTimer(delay: number): NodeJS.Timeout {
    return setTimeout(
      () => {
        const { deadline, silenceTime } = this.#limits;
        const silentAt = this.#lastProgressAt + silenceTime;
        const left = Math.min(deadline, silentAt) - performance.now();
        if (left > 0) this.#timer = this.#startTimer(left);
        else this.#lose(silentAt < deadline ? "silenceTime" : "callTime");
      },
      Math.ceil(Math.max(delay, 1)),
    );
  }

  #succeed(result: JsonObject): void {
    const bytes = this.#earlierBytes + this.#transfer.bytes;
    this.#settle({ kind: "result", result, bytes, sessionId: this.#sessionId });
  }

  #lose(cause: LossCause, error?: Error): void {
    // Cancel before reading `written`. Otherwise a request that is still waiting for a socket could be
    // written after it has been reported as unsent.
    this.#transfer.cancel();
    this.#isTransferOpen = false;
    if (this.#resumptions === 0 && !this.#transfer.written) this.#settle({ kind: "unsent", error });
    else this.#settle(this.#httpError ?? { kind: "lost", cause, text: this.#malformed?.text });
  }

  #settle(reply: UpstreamReply): void {
    const resolve = this.#resolve;
    if (!resolve) return;
    this.#resolve = undefined;
    this.#limits.signal?.removeEventListener("abort", this);
    clearTimeout(this.#timer);
    clearTimeout(this.#stepTimer);
    if (this.#id !== undefined) this.#channel.router?.forget(this.#id);
    if (this.#isTransferOpen) this.#timer = setTimeout(() => this.#transfer.cancel(), LINGER_MS).unref();
    resolve(reply);
  }
}

/** Sends the message once. A notification resolves to an empty result when the server accepts it. */
export function sendOnce(
  channel: Channel,
  outgoing: OutboundMessage,
  limits: RequestLimits,
): Promise<UpstreamReply> {
  if (limits.signal?.aborted) return Promise.resolve({ kind: "unsent", error: undefined });
  if (channel.router?.isClosed) return Promise.resolve({ kind: "unsent", error: STREAM_ENDED });
  return new Promise((resolve) => void new PendingRequest(channel, outgoing, limits, resolve));
}
