// What the broker and the MCP client say to each other about one call. It imports nothing at run time.
import type { JsonObject } from "../../core/json.ts";
import type { TraceContext } from "../traces/context.ts";
import type { Span } from "../traces/tracer.ts";

/**
 * Why an upstream could not be used. toolgrant writes the message and hint: they never quote the upstream.
 */
export interface UpstreamProblem {
  code: "upstream_unreachable" | "upstream_refused";
  /** One sentence for an operator, such as "The server answered HTTP 401." */
  message: string;
  hint: string;
}

export interface UpstreamFailure {
  kind: "problem";
  problem: UpstreamProblem;
}

/**
 * What is known after one `tools/call`. The broker decides from this whether the call may have had an effect.
 */
export type Exchange =
  | { kind: "result"; result: JsonObject }
  /**
   * The request was cancelled before any byte of it was written to a socket, and none can be written later.
   * This proves that the tool did not run. A request that may have been written is never `unsent`.
   */
  | { kind: "unsent"; problem: UpstreamProblem }
  /**
   * `sessionLost` is true if the request was part of a session, and the server's answer proves that it does
   * not know the session (reply.ts). That session has been dropped from the pool.
   * `problem` is set if the server said what the operator must change.
   */
  | {
      kind: "http-error";
      status: number;
      sessionLost: boolean;
      text?: string | undefined;
      problem?: UpstreamProblem | undefined;
    }
  /** Here, above and below, `text` is the message of a JSON-RPC error. It is the server's own, so it may hold a secret. */
  | { kind: "rpc-error"; code: number; text?: string | undefined }
  /** The server asked for more input, which toolgrant does not relay. */
  | { kind: "input-required" }
  /**
   * The request may have run, and no usable reply came. `cut` means that the connection ended first, and
   * `malformed` that the reply was not valid MCP. Any other cause names the limit that was exceeded.
   */
  | {
      kind: "lost";
      cause: "silenceTime" | "callTime" | "streamBytes" | "requestsPerCall" | "cut" | "malformed";
      text?: string | undefined;
    };

export type LossCause = Extract<Exchange, { kind: "lost" }>["cause"];

export interface CallProgress {
  progress: number;
  total?: number;
  message?: string;
}

export interface OutboundCall {
  name: string;
  arguments: JsonObject;
  /** The tool's reviewed definition. It says which arguments are copied into `Mcp-Param-*` headers. */
  definition: JsonObject;
  trace?: TraceContext | undefined;
  /** If set, the call gets a client span inside this one, and the upstream is told of that in place of `trace`. */
  span?: Span | undefined;
  onProgress?: (progress: CallProgress) => void;
}

/** The use of a pooled channel, from `Upstreams.prepare`. Whoever receives a lease must release it. */
export interface LeasedSession {
  /** Sends `tools/call` at most once, whatever happens, and never rejects. */
  callOnce(call: OutboundCall): Promise<Exchange>;
  /** Until this is called, the pool neither evicts nor expires the session. A second call does nothing. */
  release(): void;
}
