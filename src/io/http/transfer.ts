import type { IncomingHttpHeaders } from "node:http";
import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";

/** Why a response did not arrive completely. */
export type TransferFailure =
  { kind: "network"; error: Error } | { kind: "too-large" } | { kind: "undecodable" };

export interface ResponseHandler {
  onResponse(status: number, headers: IncomingHttpHeaders): void;
  /** Decompressed bytes. Their total never exceeds the request's `maxBytes`. */
  onData(chunk: Buffer): void;
  /**
   * The last callback. It is called once, never before `send` has returned, and not at all after `cancel`.
   * `failure` is undefined if the whole response arrived.
   */
  onEnd(failure: TransferFailure | undefined): void;
}

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const CANCELLED = new Error("The request was cancelled.");

/**
 * One HTTP request and its response. It decompresses the body, enforces the size limit, and records whether
 * the request was written. This is a class, not a closure, because one is made for every call.
 */
export class HttpTransfer implements Dispatcher.DispatchHandler {
  /**
   * While this is false, no byte of the request has left the process. It never changes after `cancel`, so
   * cancelling and then reading false proves that the server will never see the request.
   */
  written = false;
  /** How many decompressed bytes have been delivered so far. */
  bytes = 0;
  #isFinished = false;
  #controller: Dispatcher.DispatchController | undefined;
  #decoder: Transform | undefined;
  #networkFailure: TransferFailure | undefined;
  readonly #handler: ResponseHandler;
  readonly #maxBytes: number;

  constructor(handler: ResponseHandler, maxBytes: number) {
    this.#handler = handler;
    this.#maxBytes = maxBytes;
  }

  cancel(): void {
    this.#isFinished = true;
    this.#decoder?.destroy();
    this.#controller?.abort(CANCELLED);
  }

  /**
   * undici calls this just before it writes the request, and would call it again before resending on another
   * socket. Aborting here is what keeps a cancelled request unwritten, and any request from being sent twice.
   */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#isFinished || this.written) {
      controller.abort(CANCELLED);
      return;
    }
    this.#controller = controller;
    this.written = true;
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.#handler.onResponse(status, headers);
    const encoding = String(headers["content-encoding"] || "identity").toLowerCase();
    if (encoding === "identity" || this.#isFinished) return;
    this.#decoder = DECODERS.get(encoding)?.()
      .on("data", (chunk: Buffer) => this.#deliver(chunk))
      .on("drain", () => this.#controller?.resume())
      .on("end", () => this.#end(this.#networkFailure))
      .on("error", () => this.#end(this.#networkFailure ?? { kind: "undecodable" }));
    if (!this.#decoder) this.#end({ kind: "undecodable" });
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (!this.#decoder) this.#deliver(chunk);
    else if (!this.#decoder.write(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    this.#controller = undefined;
    if (this.#decoder) this.#decoder.end();
    else this.#end(undefined);
  }

  onResponseError(_: Dispatcher.DispatchController | undefined, error: Error): void {
    this.#controller = undefined;
    this.#networkFailure = { kind: "network", error };
    // Flush the decoder before reporting the error: the bytes that it has buffered may hold the whole reply.
    if (this.#decoder) this.#decoder.end();
    else queueMicrotask(() => this.#end(this.#networkFailure));
  }

  /**
   * The part of a chunk that fits within the limit is still delivered, so that the result does not depend on
   * how the bytes were split into chunks.
   */
  #deliver(chunk: Buffer): void {
    if (this.#isFinished) return;
    const bytesLeft = this.#maxBytes - this.bytes;
    const fitting = chunk.length > bytesLeft ? chunk.subarray(0, bytesLeft) : chunk;
    this.bytes += fitting.length;
    this.#handler.onData(fitting);
    if (fitting !== chunk) this.#end({ kind: "too-large" });
  }

  #end(failure: TransferFailure | undefined): void {
    if (this.#isFinished) return;
    this.cancel();
    this.#handler.onEnd(failure);
  }
}
