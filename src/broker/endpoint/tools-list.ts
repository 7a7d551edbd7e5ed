// Answers `tools/list`. The SDK checks the request and writes a response without tools, and the tools are spliced in.
import type { ServerResponse } from "node:http";
import { runInSlices } from "../../concurrency/time-slices.ts";
import { quotaAccountOf } from "../../control/identity/actor.ts";
import { memoize } from "../../core/collections.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Broker } from "../types.ts";
import { alreadySent } from "./event-stream.ts";
import type { RequestContext, RpcMessage } from "./message.ts";
import { JSON_HEADERS } from "./responses.ts";
import { askSdk, sdkResponse } from "./sdk.ts";

/** No string in the response can contain this, since its quotes would be escaped. */
const TOOLS_START = '"tools":[';
const TOOLS_PER_WRITE = 50;

/**
 * A comma and the tool. Every response that lists the tool refers to these bytes, so a client that reads slowly holds
 * no copy of its listing.
 */
const serialised = memoize((tool: JsonObject): Buffer => Buffer.from(`,${JSON.stringify(tool)}`));

function* writeListing(
  outgoing: ServerResponse,
  head: string,
  tools: readonly JsonObject[],
  tail: string,
): Generator<void, void> {
  const chunks: Buffer[] = [Buffer.from(head)];
  for (const tool of tools) {
    chunks.push(chunks.length === 1 ? serialised(tool).subarray(1) : serialised(tool));
    yield;
  }
  chunks.push(Buffer.from(tail));
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  outgoing.writeHead(200, { ...JSON_HEADERS, "content-length": length });
  for (let start = 0; start < chunks.length && !outgoing.destroyed; start += TOOLS_PER_WRITE) {
    outgoing.cork();
    for (const chunk of chunks.slice(start, start + TOOLS_PER_WRITE)) outgoing.write(chunk);
    outgoing.uncork();
    yield;
  }
  outgoing.end();
}

export async function handleToolsList(
  broker: Broker,
  context: RequestContext,
  message: RpcMessage,
): Promise<Response> {
  const { identity, connector, outgoing } = context;
  const answer = await askSdk(context, message);
  const [before, after] = answer.text.split(TOOLS_START);
  if (after === undefined) return sdkResponse(answer);
  const tools = await broker.listTools(identity, connector);
  await runInSlices(quotaAccountOf(identity), writeListing(outgoing, before + TOOLS_START, tools, after));
  return alreadySent();
}
