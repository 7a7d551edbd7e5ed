// Makes spans by OpenTelemetry's conventions for MCP, from the parts of its SDK. The SDK's own tracer would copy and check
// each span's context and attributes as it starts, even if the span is then dropped. Here a span is built once it has ended.
import {
  type Attributes,
  createTraceState,
  type HrTime,
  ROOT_CONTEXT,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from "@opentelemetry/api";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import {
  RandomIdGenerator,
  type ReadableSpan,
  SamplingDecision,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace";
import { PACKAGE } from "../files/packaged.ts";
import type { TraceContext } from "./context.ts";
import { createSpanQueue } from "./queue.ts";
import type { TraceSettings } from "./settings.ts";
import type { Span, SpanDescription, Tracer, Warn } from "./tracer.ts";

const METHOD = "tools/call";
const SCOPE = { name: "toolgrant", version: PACKAGE.version };

/** What the spans of one call share. */
interface CallTrace {
  traceId: string;
  isSampled: boolean;
  tracestate: string | undefined;
  /** Turns `performance.now()` into the time of day. One clock keeps a child inside its parent. */
  clockOffset: number;
}

interface StartedSpan {
  kind: SpanKind;
  context: SpanContext;
  parent: SpanContext | undefined;
  link: TraceContext | undefined;
  startedAt: number;
}

function toSpanContext({ traceparent, tracestate }: TraceContext): SpanContext {
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  const traceState = tracestate === undefined ? undefined : createTraceState(tracestate);
  return { traceId, spanId, traceFlags: Number.parseInt(flags, 16), traceState, isRemote: true };
}

function toHrTime(milliseconds: number): HrTime {
  return [Math.floor(milliseconds / 1000), Math.floor((milliseconds % 1000) * 1e6)];
}

function attributesOf({ tool, errorType, attributes: own }: SpanDescription): Attributes {
  const attributes: Attributes = { "mcp.method.name": METHOD, "gen_ai.operation.name": "execute_tool" };
  if (tool !== undefined) attributes["gen_ai.tool.name"] = tool;
  if (errorType !== undefined) attributes["error.type"] = errorType;
  for (const name in own) if (own[name] !== undefined) attributes[name] = own[name];
  return attributes;
}

function finishSpan(
  { kind, context, parent, link, startedAt }: StartedSpan,
  description: SpanDescription,
  endedAt: number,
  resource: ReadableSpan["resource"],
): ReadableSpan {
  return {
    name: description.tool === undefined ? METHOD : `${METHOD} ${description.tool}`,
    kind,
    spanContext: () => context,
    parentSpanContext: parent,
    startTime: toHrTime(startedAt),
    endTime: toHrTime(endedAt),
    duration: toHrTime(endedAt - startedAt),
    status: { code: description.errorType === undefined ? SpanStatusCode.UNSET : SpanStatusCode.ERROR },
    attributes: attributesOf(description),
    links: link ? [{ context: toSpanContext(link) }] : [],
    events: [],
    ended: true,
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

export function createTracer(settings: TraceSettings, warn: Warn): Tracer {
  const service = { "service.name": SCOPE.name, "service.version": SCOPE.version };
  const resource = defaultResource().merge(resourceFromAttributes({ ...service, ...settings.resource }));
  const ids = new RandomIdGenerator();
  const sampler = new TraceIdRatioBasedSampler(settings.sampler.ratio);
  const queue = createSpanQueue(settings, warn);

  function isSampled(traceId: string, parent: SpanContext | undefined): boolean {
    if (parent && settings.sampler.followsParent) return (parent.traceFlags & TraceFlags.SAMPLED) !== 0;
    return sampler.shouldSample(ROOT_CONTEXT, traceId).decision === SamplingDecision.RECORD_AND_SAMPLED;
  }

  function startSpan(
    call: CallTrace,
    kind: SpanKind,
    parent: SpanContext | undefined,
    link?: TraceContext,
  ): Span {
    const { traceId, tracestate, clockOffset } = call;
    const spanId = ids.generateSpanId();
    const traceFlags = call.isSampled ? TraceFlags.SAMPLED : TraceFlags.NONE;
    const context = { traceId, spanId, traceFlags, traceState: parent?.traceState };
    const started = { kind, context, parent, link, startedAt: clockOffset + performance.now() };
    return {
      context: { traceparent: `00-${traceId}-${spanId}-0${traceFlags}`, tracestate },
      startClientSpan: () => startSpan(call, SpanKind.CLIENT, context),
      end(describe) {
        if (call.isSampled)
          queue.add(() => finishSpan(started, describe(), clockOffset + performance.now(), resource));
      },
    };
  }

  return {
    startServerSpan(trace, link) {
      const parent = trace && toSpanContext(trace);
      const traceId = parent?.traceId ?? ids.generateTraceId();
      const clockOffset = Date.now() - performance.now();
      const call = {
        traceId,
        isSampled: isSampled(traceId, parent),
        tracestate: trace?.tracestate,
        clockOffset,
      };
      return startSpan(call, SpanKind.SERVER, parent, link);
    },
    close: queue.close,
  };
}
