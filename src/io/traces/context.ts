// W3C Trace Context: the two fields that say which trace a request is part of. This file loads nothing of OpenTelemetry.

/** Both fields are valid, so they are safe to send as headers. */
export interface TraceContext {
  traceparent: string;
  tracestate?: string | undefined;
}

/** Version 00. An id that is all zeros is invalid. */
const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const TRACESTATE_ENTRY = /^[a-z0-9][a-z0-9_*/@-]{0,255}=[ -+\--<>-~]{1,256}$/;
/** What the standard asks everybody to pass on. No rule checks this text, so no more than that is. */
const MAX_TRACESTATE_LENGTH = 512;
const MAX_TRACESTATE_ENTRIES = 32;

/** Keeps the valid entries that fit whole. The leftmost are the most recent. */
function readTracestate(text: string): string | undefined {
  const isCut = text.length > MAX_TRACESTATE_LENGTH;
  const fitting = isCut ? text.slice(0, text.lastIndexOf(",", MAX_TRACESTATE_LENGTH) + 1) : text;
  const entries = fitting.split(",").map((entry) => entry.trim());
  const valid = entries.filter((entry) => TRACESTATE_ENTRY.test(entry));
  return valid.slice(0, MAX_TRACESTATE_ENTRIES).join(",") || undefined;
}

/** Reads a request's headers, or its `_meta`. A `tracestate` counts only beside a valid `traceparent`. */
export function readTraceContext({
  traceparent,
  tracestate,
}: Record<string, unknown>): TraceContext | undefined {
  if (typeof traceparent !== "string" || !TRACEPARENT.test(traceparent)) return undefined;
  return { traceparent, tracestate: typeof tracestate === "string" ? readTracestate(tracestate) : undefined };
}

export function traceIdOf({ traceparent }: TraceContext): string {
  return traceparent.slice(3, 35);
}
