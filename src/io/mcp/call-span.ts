import type { SpanDescription } from "../traces/tracer.ts";
import type { Channel } from "./channel.ts";
import type { Exchange } from "./exchange.ts";

function errorTypeOf(exchange: Exchange): string | undefined {
  switch (exchange.kind) {
    case "result":
      return exchange.result.isError === true ? "tool_error" : undefined;
    case "rpc-error":
      return String(exchange.code);
    case "http-error":
      return String(exchange.status);
    case "unsent":
      return exchange.problem.code;
    case "lost":
      return exchange.cause;
    case "input-required":
      return "input_required";
  }
}

/** The client span of a call to an upstream. It leaves out the session's id and the URL's path, as either may be a secret. */
export function describeClientSpan(
  { url, version }: Channel,
  tool: string,
  requestId: number | undefined,
  exchange: Exchange,
): SpanDescription {
  const errorType = errorTypeOf(exchange);
  const attributes = {
    "mcp.protocol.version": version,
    "jsonrpc.request.id": requestId?.toString(),
    "rpc.response.status_code": exchange.kind === "rpc-error" ? errorType : undefined,
    "network.transport": "tcp",
    "network.protocol.name": "http",
    "server.address": url.hostname.startsWith("[") ? url.hostname.slice(1, -1) : url.hostname,
    "server.port": Number(url.port || (url.protocol === "https:" ? 443 : 80)),
  };
  return { tool, errorType, attributes };
}
