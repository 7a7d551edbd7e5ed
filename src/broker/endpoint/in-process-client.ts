import type { Actor } from "../../control/identity/actor.ts";
import { Fault } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Broker, CallSource } from "../types.ts";

export interface InProcessClient {
  listTools(): Promise<{ tools: JsonObject[] }>;
  callTool(call: { name: string; arguments: Record<string, unknown> }): Promise<JsonObject>;
}

/** An MCP client for a caller in the broker's own process. It sees and may do the same as a client of `/mcp`. */
export function inProcessClient(
  broker: Broker,
  identity: Actor,
  source: CallSource,
  signal: AbortSignal,
): InProcessClient {
  return {
    listTools: async () => ({ tools: await broker.listTools(identity, undefined) }),
    async callTool({ name, arguments: args }) {
      const isCancelled = (): boolean => signal.aborted;
      const result = await broker.callTool({
        ...source,
        identity,
        connector: undefined,
        name,
        arguments: args as JsonObject,
        isCancelled,
      });
      if (result !== undefined) return result;
      throw new Fault(
        "unauthorized",
        "Your sign-in or token has expired or been revoked.",
        "Sign in again, or get a new token.",
      );
    },
  };
}
