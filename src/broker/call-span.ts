// A call's server span. The client span inside it is in io/mcp/call-span.ts.
import { escapeLine } from "../core/text/escape.ts";
import { shortened } from "../core/text/format.ts";
import type { SpanDescription, Tracer } from "../io/traces/tracer.ts";
import type { BrokerCall, CallEnding } from "./types.ts";

const MAX_REQUEST_ID_LENGTH = 64;

/** `ending` is undefined if the caller's token turned out to be no longer valid. */
function describeServerSpan(
  { name, address, request }: BrokerCall,
  ending: CallEnding | undefined,
): SpanDescription {
  const isOverHttp = address !== undefined;
  const attributes = {
    "mcp.protocol.version": request?.version,
    // A collector may refuse the whole batch, with other callers' spans, over half a surrogate pair.
    "jsonrpc.request.id": request && escapeLine(shortened(String(request.id), MAX_REQUEST_ID_LENGTH)),
    "network.transport": isOverHttp ? "tcp" : undefined,
    "network.protocol.name": isOverHttp ? "http" : undefined,
    "client.address": address,
    "toolgrant.connector": ending?.connector ?? undefined,
    "toolgrant.invocation_id": ending?.invocationId,
    "toolgrant.outcome": ending?.outcome,
    "toolgrant.code": ending?.code,
  };
  if (ending === undefined) return { tool: undefined, errorType: "401", attributes };
  const errorType = ending.reply.isError === true ? "tool_error" : undefined;
  // A call has a Connector only if it named a reviewed tool.
  return { tool: ending.connector === null ? undefined : name, errorType, attributes };
}

/** Runs a call inside its span. Its receipt and its upstream then get that span's trace. */
export async function traceCall(
  tracer: Tracer,
  call: BrokerCall,
  run: (traced: BrokerCall) => Promise<CallEnding | undefined>,
): Promise<CallEnding | undefined> {
  const span = tracer.startServerSpan(call.trace, call.request?.otherTrace);
  try {
    // A spread that adds keys is many times slower.
    const ending = await run(Object.assign({}, call, { trace: span.context, span }));
    span.end(() => describeServerSpan(call, ending));
    return ending;
  } catch (error) {
    span.end(() => ({ ...describeServerSpan(call, undefined), errorType: "_OTHER" }));
    throw error;
  }
}
