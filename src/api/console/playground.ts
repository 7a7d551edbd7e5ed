// The console's playground. A page has no token for `/mcp`, and a controller may not serve `/mcp` at all, so
// these routes call the same broker in process.

import type { Context, Hono } from "hono";
import Type from "typebox";
import { type InProcessClient, inProcessClient } from "../../broker/endpoint/in-process-client.ts";
import type { Broker } from "../../broker/types.ts";
import type { Actor } from "../../control/identity/actor.ts";
import { validateInput } from "../../control/operations/input.ts";
import { Fault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { closedObject } from "../../core/typebox.ts";
import { callSourceReader } from "../call-source.ts";
import { readJson } from "../rest/input.ts";
import { API_BASE } from "../rest/operations.ts";
import { type ApiDeps, createApiRouter, type NodeEnv } from "../router.ts";

const CallBody = closedObject({
  name: Type.String({ maxLength: 200 }),
  arguments: Type.Unsafe<Record<string, unknown>>({ type: "object" }),
});

export function playgroundRoutes({ control, log, identify }: ApiDeps, broker: Broker): Hono<NodeEnv> {
  async function identifyPerson(c: Context<NodeEnv>): Promise<Actor> {
    const actor = await identify(c);
    c.header("cache-control", "no-store");
    if (actor.run === undefined) return actor;
    throw new Fault("forbidden", "A run cannot use the playground.", "Call tools at /mcp.");
  }

  const sourceOf = callSourceReader("playground", control.settings);
  const clientOf = (c: Context<NodeEnv>, actor: Actor): InProcessClient =>
    inProcessClient(broker, actor, sourceOf(c.env), c.req.raw.signal);

  const routes = createApiRouter(log);
  routes.get(`${API_BASE}/playground/tools`, async (c) =>
    c.json<object>(await clientOf(c, await identifyPerson(c)).listTools()),
  );
  routes.post(`${API_BASE}/playground/call`, async (c) => {
    const actor = await identifyPerson(c);
    const client = clientOf(c, actor);
    const call = validateInput(CallBody, await readJson(c.env, actor));
    return c.body(stringifyJson(await client.callTool(call)), 200, { "content-type": "application/json" });
  });
  return routes;
}
