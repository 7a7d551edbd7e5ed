// Makes spans with OpenTelemetry's SDK, by its conventions for MCP. Nothing is registered globally.
import {
  type Context,
  createTraceState,
  type Link,
  ROOT_CONTEXT,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { ParentBasedSampler, TraceIdRatioBasedSampler, TracerProvider } from "@opentelemetry/sdk-trace";
import { PACKAGE } from "../files/packaged.ts";
import type { Log } from "../log.ts";
import type { TraceContext } from "./context.ts";
import { createSpanQueue } from "./queue.ts";
import type { TraceSettings } from "./settings.ts";
import type { Span, Tracer } from "./tracer.ts";

const METHOD = "tools/call";
const COMMON_ATTRIBUTES = {
  "mcp.method.name": METHOD,
  "gen_ai.operation.name": "execute_tool",
};

/** What the spans of one call share. */
interface CallTrace {
  tracestate: string | undefined;
  /** The SDK's own clock starts each span on a whole millisecond, which can put a child outside its parent. */
  clockOffset: number;
}

function toSpanContext({ traceparent, tracestate }: TraceContext): SpanContext {
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  const traceState = tracestate === undefined ? undefined : createTraceState(tracestate);
  return { traceId, spanId, traceFlags: Number.parseInt(flags, 16), traceState, isRemote: true };
}

export function createTracer(settings: TraceSettings, log: Log): Tracer {
  const service = { "service.name": "toolgrant", "service.version": PACKAGE.version };
  const root = new TraceIdRatioBasedSampler(settings.sampler.ratio);
  const queue = createSpanQueue(settings, log);
  const tracer = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes({ ...service, ...settings.resource })),
    sampler: settings.sampler.followsParent ? new ParentBasedSampler({ root }) : root,
    spanProcessors: [queue],
  }).getTracer("toolgrant", PACKAGE.version);

  function startSpan(call: CallTrace, kind: SpanKind, parent: Context, links?: Link[]): Span {
    const span = tracer.startSpan(
      METHOD,
      { kind, links, startTime: call.clockOffset + performance.now() },
      parent,
    );
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      context: { traceparent: `00-${traceId}-${spanId}-0${traceFlags}`, tracestate: call.tracestate },
      startClientSpan: () => startSpan(call, SpanKind.CLIENT, trace.setSpan(ROOT_CONTEXT, span)),
      end(describe) {
        if (!span.isRecording() || !queue.reserve()) return;
        const { tool, errorType, attributes } = describe();
        span.setAttributes(COMMON_ATTRIBUTES).setAttributes(attributes);
        if (tool !== undefined) span.updateName(`${METHOD} ${tool}`).setAttribute("gen_ai.tool.name", tool);
        if (errorType !== undefined)
          span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute("error.type", errorType);
        span.end(call.clockOffset + performance.now());
      },
    };
  }

  return {
    startServerSpan: (parent, link) =>
      startSpan(
        { tracestate: parent?.tracestate, clockOffset: Date.now() - performance.now() },
        SpanKind.SERVER,
        parent ? trace.setSpanContext(ROOT_CONTEXT, toSpanContext(parent)) : ROOT_CONTEXT,
        link && [{ context: toSpanContext(link) }],
      ),
    close: queue.shutdown,
  };
}
