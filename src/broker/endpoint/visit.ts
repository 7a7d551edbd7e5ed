import type { HttpBindings } from "@hono/node-server";
import type { Identity } from "../contract.ts";

/** One HTTP request of a known caller. */
export interface Visit extends HttpBindings {
  identity: Identity;
  connector: string | undefined;
}
