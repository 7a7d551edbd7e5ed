// Takes one Sink through the sealed trail. Its cursor moves only after the receiver has answered, so whatever fails or
// dies, each record arrives at least once, and its first arrival is in order.
import { setTimeout as delay } from "node:timers/promises";
import type { Sink } from "../../core/manifest/manifest.ts";
import { takesEvents } from "../../core/manifest/sink.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Log } from "../../io/log.ts";
import type { Database } from "../../io/postgres/database.ts";
import { readChain } from "../../io/postgres/tables/chain.ts";
import {
  advanceSink,
  type RecordCounts,
  readSinkProgress,
  type SinkProgress,
  saveSinkFailure,
} from "../../io/postgres/tables/sinks.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import { readRecords } from "../audit/records.ts";
import type { Control } from "../control.ts";
import { appliedSink } from "./applied.ts";
import { recordFilter } from "./filter.ts";
import { type Batch, SINK_FORMATS } from "./formats.ts";
import { sendToSink } from "./send.ts";

export interface Delivery {
  control: Control;
  /** The connections that all Sinks share. */
  db: Database;
  log: Log;
  sink: Sink;
  signal: AbortSignal;
}

interface Page {
  records: AuditRecord[];
  through: number;
}

const FIRST_BACKOFF = 1_000;
const MAX_BACKOFF = 60_000;
const MAX_RETRY_AFTER = 3_600_000;
/**
 * A receiver that refuses this many records in a row is more likely set up wrongly than given bad records. The Sink then
 * backs off after each, so that most of them are still there when somebody has mended it.
 */
const MAX_SKIPS_IN_A_ROW = 20;

async function backOff(
  { db, log }: Delivery,
  { name, failures, problem: earlier }: SinkProgress,
  problem: Problem,
  retryAfter = 0,
): Promise<void> {
  const backoff = Math.min(FIRST_BACKOFF * 2 ** failures, MAX_BACKOFF);
  await saveSinkFailure(db, name, problem, Math.min(Math.max(backoff, retryAfter), MAX_RETRY_AFTER));
  if (problem.message !== earlier?.message)
    log.warn({ sink: name, problem }, "A Sink failed, and will be retried.");
}

/** Whether a commit has changed or deleted the Sink since this delivery began. */
async function isReplaced({ control, sink }: Delivery): Promise<boolean> {
  return appliedSink(await control.states.current(), sink.metadata.name) !== sink;
}

/** The next records that the Sink wants. Undefined if its manifest has changed. */
async function readPage(delivery: Delivery, progress: SinkProgress): Promise<Page | undefined> {
  const { control, db, log, sink } = delivery;
  const { checkpoint, head } = await readChain(db);
  // The state is read after the chain, so that no event is sent under a manifest that was replaced before it.
  if (await isReplaced(delivery)) return undefined;
  if (progress.cursor < checkpoint.seq) {
    const lost = { sink: progress.name, after: progress.cursor, through: checkpoint.seq };
    log.error(lost, "Events were pruned before a Sink had taken them.");
    return { records: [], through: checkpoint.seq };
  }
  const withCalls = takesEvents(sink, ["call.*"]);
  const { records, through } = await readRecords(
    db,
    { after: progress.cursor, through: head.seq },
    { include: sink.spec.include, publicUrl: control.settings.publicUrl, withCalls },
  );
  const unsent = records.slice(records.findIndex(({ id }) => id === progress.lastRecord) + 1);
  return { records: unsent.filter(recordFilter(sink)), through };
}

function halves(sink: Sink, { records }: Batch): Batch[] {
  const middle = Math.ceil(records.length / 2);
  return [records.slice(0, middle), records.slice(middle)].flatMap(SINK_FORMATS[sink.spec.format].toBatches);
}

/** Returns whether the Sink is done with the whole page. */
async function deliverPage(delivery: Delivery, start: SinkProgress, page: Page): Promise<boolean> {
  const { control, db, log, sink, signal } = delivery;
  const { toBatches, pause } = SINK_FORMATS[sink.spec.format];
  const waiting = toBatches(page.records);
  let progress = start;

  async function advance(done: AuditRecord[], counts: RecordCounts): Promise<boolean> {
    const next = waiting[0]?.records[0];
    const to = { cursor: next ? next.seq - 1 : page.through, lastRecord: done.at(-1)?.id ?? null };
    const moved = await advanceSink(db, progress.name, progress, to, counts);
    progress = { ...progress, ...to };
    return moved;
  }

  if (waiting.length === 0) return advance([], {});
  for (let batch = waiting.shift(); batch; batch = waiting.shift()) {
    const { records, body } = batch;
    const sent = await sendToSink(control, sink, body, signal);
    // A commit may have mended the Sink meanwhile. The old receiver's refusal must then cost no record and no wait.
    if (sent.kind !== "delivered" && (signal.aborted || (await isReplaced(delivery)))) return false;
    if (sent.kind === "failed") {
      await backOff(delivery, progress, sent.problem, sent.retryAfter);
      return false;
    }
    if (sent.kind === "delivered") {
      if (!(await advance(records, { delivered: records.length }))) return false;
      if (progress.problem) log.info({ sink: progress.name }, "A Sink works again.");
      progress = { ...progress, failures: 0, problem: null };
    } else if (records.length > 1) waiting.unshift(...halves(sink, batch));
    else {
      const { id, type, seq } = records[0] ?? {};
      log.error(
        { sink: progress.name, record: { id, type, seq }, problem: sent.problem },
        "Skipped a record that a Sink refused.",
      );
      if (!(await advance(records, { skipped: 1 }))) return false;
      progress = { ...progress, failures: progress.failures + 1 };
      if (progress.failures >= MAX_SKIPS_IN_A_ROW) {
        await backOff(delivery, progress, sent.problem);
        return false;
      }
    }
    if (pause > 0) await delay(pause, undefined, { signal }).catch(() => undefined);
  }
  return true;
}

/** Delivers until the Sink has caught up, fails, or is changed. It holds one page of records at a time. */
export async function deliverToSink(delivery: Delivery): Promise<void> {
  while (!delivery.signal.aborted) {
    const [progress] = await readSinkProgress(delivery.db, delivery.sink.metadata.name);
    const page = progress?.isDue ? await readPage(delivery, progress) : undefined;
    if (!progress || !page || !(await deliverPage(delivery, progress, page))) return;
  }
}
