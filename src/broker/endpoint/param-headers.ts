// A gateway in front may have authorised a call by its Mcp-Param-* headers, so they must agree with its
// arguments.

import type { IncomingHttpHeaders } from "node:http";
import { compareNumbers, ExactNumber, isNumber } from "../../core/exact-number.ts";
import { isStoreOutage } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { paramHeaderValues } from "../../io/mcp/routing-headers.ts";
import type { Broker } from "../types.ts";
import { headerMatches, headerRejection, type RequestContext } from "./message.ts";
import { BAD_TOKEN, type HttpRejection } from "./responses.ts";

interface CalledTool {
  name: string;
  args: JsonObject;
  /** Whether a header that the tool declares must be present, as in the 2026 protocol. */
  required: boolean;
}

type MirroredValues = ReturnType<typeof paramHeaderValues>;

const DECIMAL = /^-?\d+(\.\d+)?$/;

function firstMismatchedHeader(
  values: MirroredValues,
  headers: IncomingHttpHeaders,
  required: boolean,
): string | undefined {
  return values.find(([name, value]) => {
    const header = headers[name];
    if (header === undefined) return required && value !== undefined;
    if (isNumber(value) && DECIMAL.test(String(header)))
      return compareNumbers(new ExactNumber(String(header)), value) !== 0;
    return value === undefined || !headerMatches(header, String(value));
  })?.[0];
}

/**
 * The cached definition is enough to let a call pass. A rejection must rest on the caller's own listing, so
 * that it reveals nothing about a tool that the caller cannot see.
 */
async function compareHeaders(
  broker: Broker,
  { incoming: { headers }, identity, connector }: RequestContext,
  { name, args, required }: CalledTool,
): Promise<HttpRejection | undefined> {
  const sent = Object.keys(headers).filter((header) => header.startsWith("mcp-param-"));
  if (!required && sent.length === 0) return undefined;

  const cached = await broker.definitionOf(connector, name);
  const values = cached ? paramHeaderValues(cached, args) : [];
  const areDeclared = sent.every((header) => values.some(([declared]) => declared === header));
  if (areDeclared && firstMismatchedHeader(values, headers, required) === undefined) return undefined;

  if (!(await broker.confirm(identity))) return BAD_TOKEN;
  const listed = (await broker.listTools(identity, connector)).find((tool) => tool.name === name);
  const header = listed && firstMismatchedHeader(paramHeaderValues(listed, args), headers, required);
  return header === undefined ? undefined : headerRejection(header);
}

/**
 * Returns `"no-store"` if the database is down and the headers could not be checked. The call must then be
 * refused as not made.
 */
export function checkParamHeaders(
  broker: Broker,
  context: RequestContext,
  tool: CalledTool,
): Promise<HttpRejection | "no-store" | undefined> {
  return compareHeaders(broker, context, tool).catch((error) => {
    if (!isStoreOutage(error)) throw error;
    broker.logOutage(error);
    return "no-store";
  });
}
