import type { JsonObject } from "../../core/json.ts";

/** Why an upstream could not be used. The words are ours: an upstream's text never gets here. */
export interface UpstreamProblem {
  code: "upstream_unreachable" | "upstream_refused";
  /** One sentence for an operator, such as "The server answered HTTP 401." */
  message: string;
  hint: string;
}

export interface Failure {
  kind: "problem";
  problem: UpstreamProblem;
}

/** What is known after one `tools/call`. */
export type Exchange =
  | { kind: "result"; result: JsonObject }
  /** Provably, no byte of the request was written. */
  | { kind: "unsent"; problem: UpstreamProblem }
  /** `sessionLost`: a 404, or a 400 that says as much, to a request that named a session, now dropped. */
  | { kind: "http-error"; status: number; sessionLost: boolean }
  | { kind: "rpc-error"; code: number }
  | { kind: "input-required" }
  /** The request may have run, and no usable answer came. A cause that is a limit has the limit's name. */
  | {
      kind: "lost";
      cause: "silenceTime" | "callTime" | "streamBytes" | "requestsPerCall" | "cut" | "malformed";
    };

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface OutboundCall {
  name: string;
  arguments: JsonObject;
  /** The reviewed definition, which says what to mirror into `Mcp-Param-*` headers. */
  definition: JsonObject;
  traceparent?: string;
  onProgress?: (progress: Progress) => void;
}

export interface Session {
  /** Sends `tools/call` at most once, whatever happens, and never rejects. */
  callOnce(call: OutboundCall): Promise<Exchange>;
  /** Until this is called, the session is neither evicted nor expired. */
  release(): void;
}
