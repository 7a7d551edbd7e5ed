import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { resourceAt } from "../../control/identity/resource.ts";
import { isFault } from "../../core/fault.ts";
import type { Refusal } from "../../core/policy/decision.ts";
import type { Log } from "../../io/log.ts";
import type { Settings } from "../../io/settings.ts";
import type { Broker } from "../contract.ts";
import { type Room, roomFor } from "../limits/memory.ts";
import { NO_STORE, refusalReply } from "../result/reply.ts";
import { readBody } from "./body.ts";
import { sendRejection, sendResult } from "./call.ts";
import { createCancellations } from "./cancellations.ts";
import { compactBroker } from "./compact.ts";
import { createListeners } from "./listeners.ts";
import { idOf, type Message, readMessage } from "./message.ts";
import { answerBodiless, answerMessage, type Serving } from "./methods.ts";
import { originGuard } from "./origin.ts";
import { BAD_TOKEN, httpRejection, INTERNAL, NO_TOKEN, reject, STORE_DOWN } from "./responses.ts";

type Env = { Bindings: HttpBindings };

interface EndpointDeps {
  broker: Broker;
  settings: Pick<Settings, "allowOrigins" | "publicUrl" | "callsPerCaller" | "callsPerBroker">;
  log: Log;
}

const BEARER = /^Bearer +(\S+)$/i;
const CONNECTOR = ":connector{[a-z0-9-]{1,63}}";
const BAD_MODE = httpRejection(400, "The only mode is ?mode=compact. Correct the URL.");
const INTERRUPTED: Refusal = {
  code: "store_unavailable",
  message: "The broker lost its database during the call. Check whether it took effect before you repeat it.",
};

async function receive({ incoming }: HttpBindings, room: Room): Promise<Message | Response> {
  const body = await readBody(incoming, room);
  if ("status" in body) return reject(body);
  const message = readMessage(body.json, incoming.headers);
  return "status" in message ? reject(message, idOf(body.json)) : message;
}

/** A model can act on a refusal, so a call gets one; only the body says whether this is a call. */
async function answerOutage(http: HttpBindings, known: Message | undefined): Promise<Response> {
  const room = roomFor();
  const message =
    known ?? (http.incoming.method === "POST" ? await receive(http, room).finally(room.release) : undefined);
  if (message === undefined || !("method" in message)) return reject(STORE_DOWN);
  if (message.method !== "tools/call" || message.id === undefined) {
    return sendRejection(http.outgoing, STORE_DOWN, message.id);
  }
  const refusal = known === undefined ? NO_STORE : INTERRUPTED;
  return sendResult(http.outgoing, message, refusalReply(refusal, undefined));
}

async function answer(
  services: Serving,
  { settings, log }: EndpointDeps,
  c: Context<Env>,
): Promise<Response> {
  const { incoming, outgoing } = c.env;
  const token = BEARER.exec(incoming.headers.authorization ?? "")?.[1];
  if (token === undefined) return reject(NO_TOKEN);
  let message: Message | undefined;
  let room: Room | undefined;
  try {
    const identity = await services.broker.identify(token, resourceAt(settings.publicUrl, c.req.path));
    if (identity === undefined) return reject(BAD_TOKEN);
    const mode = incoming.url?.includes("?") ? c.req.queries("mode")?.join() : undefined;
    if (mode !== undefined && mode !== "compact") return reject(BAD_MODE);

    const visit = { incoming, outgoing, identity, connector: c.req.param("connector") };
    if (incoming.method !== "POST") return await answerBodiless(services, visit);
    room = roomFor(identity);
    const received = await receive(visit, room);
    if (!("method" in received)) return received;
    message = received;
    const serving = mode === undefined ? services : { ...services, broker: compactBroker(services.broker) };
    return await answerMessage(serving, visit, message);
  } catch (error) {
    if (isFault(error, "store_unavailable")) return answerOutage(c.env, message);
    log.error({ error }, "An MCP request failed.");
    return sendRejection(outgoing, INTERNAL, message?.id);
  } finally {
    room?.release();
  }
}

/** The MCP endpoint. It keeps no sessions, so any broker can answer any request. */
export function mcpEndpoint(deps: EndpointDeps): {
  routes: Hono<Env>;
  closeStreams(): void;
} {
  const { broker, settings } = deps;
  const guardOrigin = originGuard(settings);
  const listeners = createListeners(broker, settings);
  const services = { broker, listeners, cancellations: createCancellations() };
  const routes = new Hono<Env>();
  for (const path of ["/mcp", "/mcp/", `/mcp/${CONNECTOR}`, `/mcp/${CONNECTOR}/`]) {
    routes.all(path, (c) => guardOrigin(c.env) ?? answer(services, deps, c));
  }
  return { routes, closeStreams: listeners.close };
}
