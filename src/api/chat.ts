// The chat API: runs the tool-round loop as the caller, and streams its events. The model's key never leaves
// the server.

import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import Type from "typebox";
import type { Message, RoundEvent } from "../agent/rounds/events.ts";
import { configuredModel } from "../agent/rounds/model-settings.ts";
import { isSendable } from "../agent/rounds/provider-fields.ts";
import { inProcessClient } from "../broker/endpoint/in-process-client.ts";
import type { Broker } from "../broker/types.ts";
import type { Actor } from "../control/identity/actor.ts";
import { validateInput } from "../control/operations/input.ts";
import { Fault } from "../core/fault.ts";
import { quoted } from "../core/text/escape.ts";
import { closedObject, orNull } from "../core/typebox.ts";
import type { Log } from "../io/log.ts";
import { callSourceReader } from "./call-source.ts";
import { readJson } from "./rest/input.ts";
import { API_BASE } from "./rest/operations.ts";
import { toProblemDetails } from "./rest/problem.ts";
import { type ApiDeps, createApiRouter, type NodeEnv } from "./router.ts";

const MAX_CHATS_PER_CALLER = 4;
/** A model may think for longer than a proxy waits on a silent stream. */
const HEARTBEAT_INTERVAL = 15_000;

/** Text only, so that nobody can have the model's host fetch a URL. `checkFields` checks any further fields. */
const MessageSchema = Type.Object({
  role: Type.Enum(["system", "user", "assistant", "tool"]),
  content: orNull(Type.String()),
  tool_call_id: Type.Optional(Type.String()),
  tool_calls: Type.Optional(Type.Array(Type.Object({}))),
});

const ChatSchema = closedObject({
  messages: Type.Array(Type.Unsafe<Message>(MessageSchema), { minItems: 1 }),
  connectors: Type.Optional(Type.Array(Type.String(), { minItems: 1 })),
  tools: Type.Optional(Type.Array(Type.String(), { minItems: 1 })),
  stream: Type.Optional(Type.Boolean()),
  checkpoints: Type.Optional(Type.Boolean()),
});

/** An assistant message comes back with whatever fields the model's provider put on it. No other message has any. */
function checkFields(messages: readonly Message[]): void {
  for (const [index, message] of messages.entries())
    for (const [name, value] of Object.entries(message)) {
      if (Object.hasOwn(MessageSchema.properties, name)) continue;
      if (message.role === "assistant" && isSendable(name, value)) continue;
      throw new Fault(
        "invalid_input",
        `There is no field ${quoted(`messages.${index}.${name}`)}.`,
        "Send only text, and the messages of a `done` event as they came.",
      );
    }
}

interface RelayOptions {
  log: Log;
  signal: AbortSignal;
  /** Throws unless the caller is still signed in. */
  confirmCaller(): Promise<unknown>;
}

async function relay(
  stream: SSEStreamingApi,
  first: RoundEvent,
  rest: AsyncIterable<RoundEvent>,
  { log, signal, confirmCaller }: RelayOptions,
): Promise<void> {
  const send = (event: object): Promise<void> => stream.writeSSE({ data: JSON.stringify(event) });
  const heartbeat = setInterval(() => void stream.write(":\n\n"), HEARTBEAT_INTERVAL);
  try {
    await send(first);
    for await (const event of rest) {
      await send(event);
      // The loop waits here before each call to a tool, and before each further request to the model. The broker
      // checks the caller's key and holds, but knows nothing of console sessions.
      if (event.type === "call" || event.type === "result") await confirmCaller();
    }
  } catch (error) {
    if (signal.aborted) return;
    const { code, detail, hint } = toProblemDetails(error, log);
    await send({ type: "error", code, message: detail, hint });
  } finally {
    clearInterval(heartbeat);
  }
}

export function chatRoutes({ control: { settings }, log, identify }: ApiDeps, broker: Broker): Hono<NodeEnv> {
  const running = new Map<string, number>();
  const sourceOf = callSourceReader("chat", settings);

  /**
   * Counts a chat against the caller's limit until its response closes. The returned signal aborts at that
   * moment.
   */
  function startChat({ subject }: Actor, { outgoing }: HttpBindings): AbortSignal {
    const others = running.get(subject) ?? 0;
    if (others >= MAX_CHATS_PER_CALLER)
      throw new Fault("overloaded", `You have ${others} chats running.`, "Wait for one to end.");
    const closed = new AbortController();
    const endChat = (): void => {
      closed.abort();
      const left = (running.get(subject) ?? 1) - 1;
      if (left === 0) running.delete(subject);
      else running.set(subject, left);
    };
    running.set(subject, others + 1);
    if (outgoing.closed) endChat();
    else outgoing.once("close", endChat);
    return closed.signal;
  }

  async function identifyPerson(c: Context<NodeEnv>): Promise<Actor> {
    const actor = await identify(c);
    if (actor.run === undefined) return actor;
    throw new Fault("forbidden", "A run cannot use the server's model.", "Call tools at /mcp.");
  }

  const routes = createApiRouter(log);
  routes.get(`${API_BASE}/chat`, async (c) => {
    await identifyPerson(c);
    return c.json({ enabled: settings.modelUrl !== undefined, model: settings.modelName ?? null });
  });
  routes.post(`${API_BASE}/chat`, async (c) => {
    const actor = await identifyPerson(c);
    const model = configuredModel(settings);
    const chat = validateInput(ChatSchema, await readJson(c.env, actor));
    checkFields(chat.messages);
    const signal = startChat(actor, c.env);
    const { converse } = await import("../agent/rounds/loop.ts");
    const client = inProcessClient(broker, actor, sourceOf(c.env), signal);
    const events = converse({ ...chat, client, model, rounds: settings.toolRounds, signal });
    // A bad choice of tools throws before the first event. Waiting for that event lets the error have its own
    // HTTP status.
    const { value: start } = await events.next();
    c.header("x-accel-buffering", "no");
    const options = { log, signal, confirmCaller: () => identify(c) };
    return streamSSE(c, (stream) => relay(stream, start as RoundEvent, events, options));
  });
  return routes;
}
