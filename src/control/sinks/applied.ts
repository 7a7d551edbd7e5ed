import { Fault } from "../../core/fault.ts";
import type { Sink } from "../../core/manifest/manifest.ts";
import { sinkOrigin } from "../../core/manifest/sink.ts";
import type { SinkStatus } from "../../core/status/format.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readSinkProgress } from "../../io/postgres/tables/sinks.ts";
import type { AppliedState } from "../state/applied.ts";

export function appliedSink({ objects }: AppliedState, name: string): Sink | undefined {
  const manifest = objects.get(`Sink/${name}`)?.manifest;
  return manifest?.kind === "Sink" ? manifest : undefined;
}

/** Throws `not_found` if there is none. */
export function requireAppliedSink(state: AppliedState, name: string): Sink {
  const sink = appliedSink(state, name);
  if (sink) return sink;
  const names = [...state.objects.values()].flatMap(({ manifest }) =>
    manifest.kind === "Sink" ? manifest.metadata.name : [],
  );
  throw new Fault(
    "not_found",
    `No Sink ${quoted(name)} is applied.${didYouMean(name, names)}`,
    "`toolgrant sinks list` shows those that are.",
  );
}

export async function sinkStatuses(db: Queryable, state: AppliedState): Promise<SinkStatus[]> {
  return (await readSinkProgress(db)).flatMap((progress): SinkStatus[] => {
    const { name, lagEvents, lagSeconds, delivered, skipped, deliveredAt, retryAt, problem } = progress;
    const sink = appliedSink(state, name);
    if (sink === undefined) return [];
    const about = { name, origin: sinkOrigin(sink), format: sink.spec.format };
    const counts = { lagEvents, lagSeconds, delivered, skipped, deliveredAt };
    return [{ ...about, state: problem ? "failing" : "delivering", ...counts, retryAt, problem }];
  });
}
