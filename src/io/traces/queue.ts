// Sends finished spans to the collector in batches. The SDK does the work, and this adds a warning and a limit on closing.
import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { setTimeout as delay } from "node:timers/promises";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, type ReadableSpan, type SpanExporter } from "@opentelemetry/sdk-trace";
import { codeOf } from "../../core/fault.ts";
import type { TraceSettings } from "./settings.ts";
import type { Warn } from "./tracer.ts";

const CLOSE_TIMEOUT = 2_000;
const FAILURE_PAUSE = 1_000;
const WARNING_INTERVAL = 60_000;
const TOO_LATE = "The collector did not take the last spans in time.";
const QUEUE_FULL =
  "The queue was full. Raise OTEL_BSP_MAX_EXPORT_BATCH_SIZE and OTEL_BSP_MAX_QUEUE_SIZE, or sample.";

interface SpanQueue {
  /** If the queue is full, the span is dropped without being built. */
  add(build: () => ReadableSpan): void;
  close(): Promise<void>;
}

type ExporterOptions = NonNullable<ConstructorParameters<typeof ProtobufExporter>[0]>;

/** `disconnect` ends its requests and their retries, which would keep the process alive for as long as a collector hangs. */
function createExporter(settings: TraceSettings): { exporter: SpanExporter; disconnect(): void } {
  const { url, protocol, timeoutMillis, tls } = settings;
  const agent = new (url.startsWith("https:") ? HttpsAgent : HttpAgent)({ ...tls, keepAlive: true });
  let isDisconnected = false;
  const exporter = new (protocol === "http/json" ? JsonExporter : ProtobufExporter)({
    url,
    timeoutMillis,
    compression: settings.compression as ExporterOptions["compression"],
    httpAgentOptions: () => agent,
    // The exporter asks for these before each attempt, and has no other way to be told to stop trying.
    async headers() {
      if (isDisconnected) throw new Error(TOO_LATE);
      return settings.headers;
    },
  });
  return {
    exporter,
    disconnect() {
      isDisconnected = true;
      agent.destroy();
    },
  };
}

function describeFailure(error: Error): string {
  const { code } = error as { code?: unknown };
  return typeof code === "number" ? `The collector answered HTTP ${code}.` : (codeOf(error) ?? error.message);
}

export function createSpanQueue(settings: TraceSettings, warn: Warn): SpanQueue {
  const usual = createExporter(settings);
  // Nothing can cancel the wait before a retry, which keeps the process alive. An exporter plans none past its timeout.
  const last = createExporter({ ...settings, timeoutMillis: CLOSE_TIMEOUT });
  let { exporter } = usual;
  const collector = new URL(settings.url).origin;
  // The SDK tells only its global logger that its queue has overflowed, so the spans in it are counted here too.
  let queued = 0;
  let hasOverflowed = false;
  let quietUntil = -Infinity;

  function warnOfDrop(reason: string): void {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + WARNING_INTERVAL;
    warn("Spans were dropped.", `${collector}: ${reason}`);
  }

  const batches = new BatchSpanProcessor({
    ...settings.batch,
    exporter: {
      export(spans, done) {
        queued -= spans.length;
        exporter.export(spans, (result) => {
          if (result.error || hasOverflowed)
            warnOfDrop(result.error ? describeFailure(result.error) : QUEUE_FULL);
          hasOverflowed = false;
          // The queue fills meanwhile, so a busy broker does not build and encode every span for a collector that is down.
          if (result.error && spans.length === settings.batch.maxExportBatchSize)
            setTimeout(done, FAILURE_PAUSE, result).unref();
          else done(result);
        });
      },
      shutdown: () => usual.exporter.shutdown(),
    },
  });

  return {
    add(build) {
      if (queued < settings.batch.maxQueueSize) {
        queued++;
        batches.onEnd(build());
      } else hasOverflowed = true;
    },
    async close() {
      exporter = last.exporter;
      const isLate = delay(CLOSE_TIMEOUT, true, { ref: false });
      // A failed export has been logged already.
      if (await Promise.race([batches.shutdown().catch(() => {}), isLate])) warnOfDrop(TOO_LATE);
      usual.disconnect();
      last.disconnect();
    },
  };
}
