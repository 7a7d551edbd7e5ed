// What follows from a Sink's manifest alone.
import type { Sink } from "./manifest.ts";
import { matchingRecordTypes } from "./record-types.ts";

/** What `include` and a Connector's `record` can name. */
export type CallContent = Sink["spec"]["include"][number];

/** The only origin that a Sink's requests may go to. Unlike the rest of its URL, it is never secret. */
export function sinkOrigin({ spec }: Sink): string {
  return "url" in spec ? new URL(spec.url).origin : spec.origin;
}

/** Whether the Sink's `events` have a type that one of these patterns matches. */
export function takesEvents({ spec }: Sink, patterns: readonly string[]): boolean {
  const taken = matchingRecordTypes(spec.events);
  return matchingRecordTypes(patterns).some((type) => taken.includes(type));
}

/** Whether the Sink is sent this content from the Connector's receipts, if they keep it. */
export function takesContent(sink: Sink, content: CallContent, connector: string): boolean {
  const { include, where } = sink.spec;
  return (
    include.includes(content) &&
    (where.connectors?.includes(connector) ?? true) &&
    takesEvents(sink, ["call.*"])
  );
}
