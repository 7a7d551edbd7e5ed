import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { Control } from "../control/control.ts";
import type { Actor } from "../control/identity/actor.ts";
import type { Log } from "../io/log.ts";
import { problemResponse } from "./rest/problem.ts";

export type NodeEnv = { Bindings: HttpBindings };

export interface ApiDeps {
  control: Control;
  log: Log;
  /** Who made a request, as of now. It throws the Fault `unauthorized` or `forbidden` if nobody who may. */
  identify(c: Context<NodeEnv>): Promise<Actor>;
}

/** Routes that answer whatever they throw as a problem. */
export function createApiRouter(log: Log): Hono<NodeEnv> {
  return new Hono<NodeEnv>().onError((error) => problemResponse(error, log));
}
