// Sends an authenticated request to the handler for its HTTP method and its MCP method.
import { backlogOf } from "../../concurrency/time-slices.ts";
import { quotaAccountOf } from "../../control/identity/actor.ts";
import type { Cidr } from "../../io/http/ip-address.ts";
import type { Broker } from "../types.ts";
import type { Cancellations } from "./cancellations.ts";
import { isRequestId, protocolVersionOf, type RequestContext, type RpcMessage } from "./message.ts";
import type { NotificationStreams } from "./notification-streams.ts";
import { BAD_TOKEN, httpRejection, rejectionResponse } from "./responses.ts";
import { askSdk, sdkResponse } from "./sdk.ts";
import { handleToolsCall } from "./tools-call.ts";
import { handleToolsList } from "./tools-list.ts";
import { checkVersion, VERSION_2026 } from "./versions.ts";

export interface EndpointServices {
  broker: Broker;
  cancellations: Cancellations;
  streams: NotificationStreams;
  trustedProxies: Cidr[];
}

const POST_ONLY = httpRejection(405, `In ${VERSION_2026}, listen with subscriptions/listen.`, {
  allow: "POST",
});
const GET_OR_POST = httpRejection(405, "Use POST, or GET to listen. There are no sessions to end.", {
  allow: "GET, POST",
});

/** Requests that wait for a time slice take memory, and a caller can send them faster than they are answered. */
const MAX_BACKLOG = 512;
const BACKLOGGED = httpRejection(
  429,
  `Too many requests are waiting: the limit is ${MAX_BACKLOG}. Send fewer at once.`,
  {
    "retry-after": "1",
  },
);

/**
 * Any message but `tools/call`. Admission checks a call's key, but these have no admission, so it is confirmed
 * here.
 */
async function handleOtherMessage(
  services: EndpointServices,
  context: RequestContext,
  message: RpcMessage,
): Promise<Response> {
  const { broker, cancellations, streams } = services;
  const { id, method, params, version } = message;
  // This comes before the database check, since the cancellation is racing the call's dispatch.
  if (method === "notifications/cancelled" && isRequestId(params.requestId)) {
    cancellations.cancel(context, params.requestId);
  }
  if (!(await broker.confirm(context.identity))) return rejectionResponse(BAD_TOKEN, id);
  if (id === undefined) return new Response(null, { status: 202 });
  if (method === "subscriptions/listen" && version === VERSION_2026)
    return streams.subscribe(context, id, params);
  if (method === "tools/list") return handleToolsList(broker, context, message);
  return sdkResponse(await askSdk(context, message));
}

export function handleMessage(
  services: EndpointServices,
  context: RequestContext,
  message: RpcMessage,
): Promise<Response> {
  if (message.id !== undefined && backlogOf(quotaAccountOf(context.identity)) >= MAX_BACKLOG)
    return Promise.resolve(rejectionResponse(BACKLOGGED, message.id));
  if (message.method !== "tools/call") return handleOtherMessage(services, context, message);
  return handleToolsCall(services.broker, services.cancellations, context, message);
}

/** Any HTTP method but POST. */
export async function handleNonPost(
  { broker, streams }: EndpointServices,
  context: RequestContext,
): Promise<Response> {
  if (!(await broker.confirm(context.identity))) return rejectionResponse(BAD_TOKEN);
  if (context.incoming.method !== "GET") return rejectionResponse(GET_OR_POST);
  const version = protocolVersionOf(context.incoming.headers);
  const rejection = version === VERSION_2026 ? POST_ONLY : checkVersion(version);
  return rejection === undefined ? streams.stream(context) : rejectionResponse(rejection);
}
