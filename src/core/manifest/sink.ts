import type { Sink } from "./manifest.ts";

/** The only origin that a Sink's requests may go to. Unlike the rest of its URL, it is never secret. */
export function sinkOrigin({ spec }: Sink): string {
  return "url" in spec ? new URL(spec.url).origin : spec.origin;
}
