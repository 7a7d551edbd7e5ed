import type { IncomingHttpHeaders } from "node:http";
import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";

/** Why a response did not arrive whole. */
export type Break = { kind: "network"; error: Error } | { kind: "too-large" } | { kind: "undecodable" };

export interface Receiver {
  onResponse(status: number, headers: IncomingHttpHeaders): void;
  /** Decoded bytes, never more in all than the request's `maxBytes`. */
  onData(chunk: Buffer): void;
  /** Called once, last, and never before `send` returns; not at all after `cancel`. */
  onEnd(broken: Break | undefined): void;
}

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const CANCELLED = new Error("The request was cancelled.");

/** One request and its response. A class, since one is made for every call. */
export class Transfer implements Dispatcher.DispatchHandler {
  /** While this is false, no byte of the request has left. After `cancel` it never changes. */
  written = false;
  /** Decoded bytes so far. */
  bytes = 0;
  #over = false;
  #controller: Dispatcher.DispatchController | undefined;
  #decoder: Transform | undefined;
  #cut: Break | undefined;
  readonly #receiver: Receiver;
  readonly #maxBytes: number;

  constructor(receiver: Receiver, maxBytes: number) {
    this.#receiver = receiver;
    this.#maxBytes = maxBytes;
  }

  cancel(): void {
    this.#over = true;
    this.#decoder?.destroy();
    this.#controller?.abort(CANCELLED);
  }

  /** undici calls this just before it writes, and would again if it moved the request to another socket. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#over || this.written) {
      controller.abort(CANCELLED);
      return;
    }
    this.#controller = controller;
    this.written = true;
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.#receiver.onResponse(status, headers);
    const encoding = String(headers["content-encoding"] || "identity").toLowerCase();
    if (encoding === "identity" || this.#over) return;
    this.#decoder = DECODERS.get(encoding)?.()
      .on("data", (chunk: Buffer) => this.#deliver(chunk))
      .on("drain", () => this.#controller?.resume())
      .on("end", () => this.#end(this.#cut))
      .on("error", () => this.#end(this.#cut ?? { kind: "undecodable" }));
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
    this.#cut = { kind: "network", error };
    // What the decoder still holds may be the answer.
    if (this.#decoder) this.#decoder.end();
    else queueMicrotask(() => this.#end(this.#cut));
  }

  /** What fits is delivered, so the limit does not depend on how the bytes were split into chunks. */
  #deliver(chunk: Buffer): void {
    if (this.#over) return;
    const room = this.#maxBytes - this.bytes;
    const fitting = chunk.length > room ? chunk.subarray(0, room) : chunk;
    this.bytes += fitting.length;
    this.#receiver.onData(fitting);
    if (fitting !== chunk) this.#end({ kind: "too-large" });
  }

  #end(broken: Break | undefined): void {
    if (this.#over) return;
    this.cancel();
    this.#receiver.onEnd(broken);
  }
}
