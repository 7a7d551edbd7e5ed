// A gateway in front may have judged a call by its Mcp-Param-* headers, so they must agree with its arguments.
import type { IncomingHttpHeaders } from "node:http";
import { isFault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { mirroredValues } from "../../io/mcp/mirror.ts";
import type { Broker } from "../types.ts";
import type { RequestContext } from "./message.ts";
import { headerRejection, headerSays } from "./message.ts";
import { BAD_TOKEN, type HttpRejection } from "./responses.ts";

interface CalledTool {
  name: string;
  args: JsonObject;
  /** In 2026, a header may not be left out. */
  required: boolean;
}

type MirroredValues = ReturnType<typeof mirroredValues>;

const DECIMAL = /^-?\d+(\.\d+)?$/;

function firstMismatchedHeader(
  values: MirroredValues,
  headers: IncomingHttpHeaders,
  required: boolean,
): string | undefined {
  return values.find(([name, value]) => {
    const header = headers[name];
    if (header === undefined) return required && value !== undefined;
    if (typeof value === "number" && DECIMAL.test(String(header))) return Number(header) !== value;
    return value === undefined || !headerSays(header, String(value));
  })?.[0];
}

/** Cached state may clear a call, but only the caller's own listing may reject one: that reveals no other tool. */
async function compareHeaders(
  broker: Broker,
  { incoming: { headers }, identity, connector }: RequestContext,
  { name, args, required }: CalledTool,
): Promise<HttpRejection | undefined> {
  const sent = Object.keys(headers).filter((header) => header.startsWith("mcp-param-"));
  if (!required && sent.length === 0) return undefined;

  const cached = await broker.definitionOf(connector, name);
  const values = cached ? mirroredValues(cached, args) : [];
  const areDeclared = sent.every((header) => values.some(([declared]) => declared === header));
  if (areDeclared && firstMismatchedHeader(values, headers, required) === undefined) return undefined;

  if (!(await broker.confirm(identity))) return BAD_TOKEN;
  const listed = (await broker.listTools(identity, connector)).find((tool) => tool.name === name);
  const header = listed && firstMismatchedHeader(mirroredValues(listed, args), headers, required);
  return header === undefined ? undefined : headerRejection(header);
}

/** With `"no-store"`, the headers could not be checked, and the call must be refused as not made. */
export function checkParams(
  broker: Broker,
  context: RequestContext,
  tool: CalledTool,
): Promise<HttpRejection | "no-store" | undefined> {
  return compareHeaders(broker, context, tool).catch((error) => {
    if (isFault(error, "store_unavailable")) return "no-store";
    throw error;
  });
}
