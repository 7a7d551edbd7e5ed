// What every group of API routes is built from.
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
  /**
   * Who made a request, checked against the database now. Throws the Fault `unauthorized` or `forbidden`
   * otherwise.
   */
  identify(c: Context<NodeEnv>): Promise<Actor>;
}

/** A router that answers any error from its routes with RFC 9457 problem details. */
export function createApiRouter(log: Log): Hono<NodeEnv> {
  return new Hono<NodeEnv>().onError((error) => problemResponse(error, log));
}
