// What a request to a Sink holds, in each format.
import { jsonLine } from "../../core/json-line.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { Sink } from "../../core/manifest/manifest.ts";
import type { AuditRecord } from "../audit/record-format.ts";
import { slackMessage } from "./slack.ts";

/** The records of one request, and its body. */
export interface Batch {
  records: AuditRecord[];
  body: string;
}

interface SinkFormat {
  contentType: string;
  /** Milliseconds to wait after each request. */
  pause: number;
  /** Puts records into as few requests as the format's limits allow. */
  toBatches(records: AuditRecord[]): Batch[];
}

/** Within what Splunk's HEC, Datadog and nginx take as they come. */
const MAX_BATCH_RECORDS = 1_000;
const MAX_BATCH_BYTES = 1_000_000;

function toNdjsonBatches(records: AuditRecord[]): Batch[] {
  const batches: Batch[] = [];
  let bytes = 0;
  for (const record of records) {
    const line = jsonLine(record);
    const size = Buffer.byteLength(line);
    const last = batches.at(-1);
    if (last && last.records.length < MAX_BATCH_RECORDS && bytes + size <= MAX_BATCH_BYTES) {
      last.records.push(record);
      last.body += line;
      bytes += size;
    } else {
      batches.push({ records: [record], body: line });
      bytes = size;
    }
  }
  return batches;
}

export const SINK_FORMATS: Record<Sink["spec"]["format"], SinkFormat> = {
  ndjson: { contentType: "application/x-ndjson", pause: 0, toBatches: toNdjsonBatches },
  slack: {
    contentType: "application/json",
    // Slack takes one message a second for each webhook.
    pause: 1_000,
    toBatches: (records) =>
      records.length === 0 ? [] : [{ records, body: stringifyJson(slackMessage(records)) }],
  },
};
