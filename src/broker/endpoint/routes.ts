import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { resourceUrl } from "../../control/identity/protected-resource.ts";
import { bearerToken } from "../../control/identity/tokens.ts";
import { isStoreOutage } from "../../core/fault.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import { clientAddress, parseTrustedProxies } from "../../io/http/client-address.ts";
import type { Log } from "../../io/log.ts";
import type { Settings } from "../../io/settings.ts";
import { createMemoryReservation, type MemoryReservation } from "../limits/memory.ts";
import { refusalReply, STORE_UNAVAILABLE } from "../result/reply.ts";
import type { Broker } from "../types.ts";
import { readBody } from "./body.ts";
import { createCancellations } from "./cancellations.ts";
import { compactBroker } from "./compact.ts";
import { type RpcMessage, readMessage, requestIdOf } from "./message.ts";
import { type EndpointServices, handleMessage, handleNonPost } from "./methods.ts";
import { createNotificationStreams } from "./notification-streams.ts";
import { originGuard } from "./origin.ts";
import {
  BAD_TOKEN,
  httpRejection,
  INTERNAL_ERROR,
  NO_TOKEN,
  rejectionResponse,
  STORE_DOWN,
} from "./responses.ts";
import { sendRejection, sendResult } from "./tools-call.ts";

type Env = { Bindings: HttpBindings };

interface EndpointDeps {
  broker: Broker;
  settings: Pick<
    Settings,
    "allowOrigins" | "publicUrl" | "callsPerCaller" | "callsPerBroker" | "trustedProxies"
  >;
  log: Log;
  /** Completes the 401 in `c.res`. It is not a middleware, because one would cost every call. */
  challenge?(c: Context): Promise<void>;
}

const CONNECTOR = ":connector{[a-z0-9-]{1,63}}";
const BAD_MODE = httpRejection(400, "The only mode is ?mode=compact. Correct the URL.");
const INTERRUPTED: Refusal = {
  code: "store_unavailable",
  message: "The broker lost its database during the call. Check whether it took effect before you repeat it.",
};

async function receiveMessage(
  { incoming }: HttpBindings,
  reservation: MemoryReservation,
): Promise<RpcMessage | Response> {
  const body = await readBody(incoming, reservation);
  if ("status" in body) return rejectionResponse(body);
  const message = readMessage(body.json, incoming.headers);
  return "status" in message ? rejectionResponse(message, requestIdOf(body.json)) : message;
}

/**
 * Answers while the database is down. A `tools/call` gets a refusal, which a model can act on, and anything
 * else gets 503. Only the body tells them apart, so it is read here unless it is `known` already.
 */
async function handleOutage(http: HttpBindings, known: RpcMessage | undefined): Promise<Response> {
  const reservation = createMemoryReservation();
  const message =
    known ??
    (http.incoming.method === "POST"
      ? await receiveMessage(http, reservation).finally(reservation.release)
      : undefined);
  if (message === undefined || !("method" in message)) return rejectionResponse(STORE_DOWN);
  if (message.method !== "tools/call" || message.id === undefined) {
    return sendRejection(http.outgoing, STORE_DOWN, message.id);
  }
  const refusal = known === undefined ? STORE_UNAVAILABLE : INTERRUPTED;
  return sendResult(http.outgoing, message, refusalReply(refusal, undefined));
}

async function handleRequest(
  services: EndpointServices,
  { settings, log }: EndpointDeps,
  c: Context<Env>,
): Promise<Response> {
  const { incoming, outgoing } = c.env;
  const token = bearerToken(incoming.headers.authorization);
  if (token === undefined) return rejectionResponse(NO_TOKEN);
  let message: RpcMessage | undefined;
  let reservation: MemoryReservation | undefined;
  try {
    const identity = await services.broker.identify(token, resourceUrl(settings.publicUrl, c.req.path));
    if (identity === undefined) return rejectionResponse(BAD_TOKEN);
    const mode = incoming.url?.includes("?") ? c.req.queries("mode")?.join() : undefined;
    if (mode !== undefined && mode !== "compact") return rejectionResponse(BAD_MODE);

    const address = clientAddress(incoming, services.trustedProxies);
    const context = { incoming, outgoing, identity, connector: c.req.param("connector"), address };
    if (incoming.method !== "POST") return await handleNonPost(services, context);
    reservation = createMemoryReservation(identity);
    const received = await receiveMessage(context, reservation);
    if (!("method" in received)) return received;
    message = received;
    const serving = mode === undefined ? services : { ...services, broker: compactBroker(services.broker) };
    return await handleMessage(serving, context, message);
  } catch (error) {
    if (isStoreOutage(error)) {
      services.broker.logOutage(error);
      return handleOutage(c.env, message);
    }
    log.error({ error }, "An MCP request failed.");
    return sendRejection(outgoing, INTERNAL_ERROR, message?.id);
  } finally {
    reservation?.release();
  }
}

/** The MCP endpoint. It keeps no sessions, so any broker can answer any request. */
export function mcpEndpoint(deps: EndpointDeps): {
  routes: Hono<Env>;
  closeStreams(): void;
} {
  const { broker, settings } = deps;
  const guardOrigin = originGuard(settings);
  const streams = createNotificationStreams(broker, settings);
  const trustedProxies = parseTrustedProxies(settings);
  const services = { broker, streams, trustedProxies, cancellations: createCancellations() };
  const routes = new Hono<Env>();
  async function handle(c: Context<Env>): Promise<Response> {
    const response = guardOrigin(c.env) ?? (await handleRequest(services, deps, c));
    if (response.status !== 401) return response;
    c.res = response;
    await deps.challenge?.(c);
    return c.res;
  }
  for (const path of ["/mcp", "/mcp/", `/mcp/${CONNECTOR}`, `/mcp/${CONNECTOR}/`]) {
    routes.all(path, handle);
  }
  return { routes, closeStreams: streams.close };
}
