// What the broker needs of tracing. sdk.ts provides it, and open.ts loads that only if traces are on.
import type { TraceContext } from "./context.ts";

/** Nothing here may come from a call's arguments, its result, a credential or an upstream's text. */
export interface SpanDescription {
  /** Only ever a reviewed tool, since a span's name must not vary without limit. */
  tool: string | undefined;
  /** Set if the call failed. */
  errorType: string | undefined;
  attributes: Record<string, string | number | undefined>;
}

/** One side of one `tools/call`. */
export interface Span {
  /** Makes this span the parent of whatever receives it. */
  context: TraceContext;
  startClientSpan(): Span;
  /** `describe` is called only if the span will be sent. */
  end(describe: () => SpanDescription): void;
}

export interface Tracer {
  startServerSpan(parent: TraceContext | undefined, link: TraceContext | undefined): Span;
  /** Sends the spans that wait, or soon gives up. Never rejects. */
  close(): Promise<void>;
}

/** Says that spans are lost, and why. */
export type Warn = (message: string, reason: string) => void;
