import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { ToolClient } from "../../agent/rounds/offer.ts";
import { Fault, isFault, messageOf } from "../../core/fault.ts";
import type { JsonObject } from "../../core/json.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Settings } from "../../io/settings.ts";
import { requireToken } from "../client.ts";
import type { BrokerToolResult } from "./local-caller.ts";

/** Longer than the largest `callTime` that a Connector may set, so that the broker always times out first. */
const CALL_TIMEOUT = 11 * 60_000;

/** The reason that the server gives in a JSON-RPC error, if it is toolgrant that answered. */
function serverReason({ data }: SdkHttpError): string | undefined {
  try {
    return escapeLine(JSON.parse(String(data?.text)).error.message.slice(0, 500));
  } catch {
    return undefined;
  }
}

function requestFault(error: unknown, url: string, hint: string): Fault {
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (error instanceof SdkHttpError && status === 401)
    return new Fault(
      "unauthorized",
      `TOOLGRANT_TOKEN was refused. ${serverReason(error) ?? "It is unknown, expired or revoked."}`,
      "Get a new one. If it is a JWT, the server's log says what is wrong with it.",
    );
  if (status === 431)
    return new Fault(
      "invalid_input",
      `TOOLGRANT_TOKEN is too large for the server at ${url}, or for a proxy in front of it.`,
      "Have the identity provider put fewer groups in it, or raise the proxy's limit on headers.",
    );
  if (status === 404)
    return new Fault(
      "not_found",
      `There is no MCP endpoint at ${url}.`,
      "Check the Connector's name, and that TOOLGRANT_URL is a broker's.",
    );
  return new Fault(
    "server_unreachable",
    `The request to ${url} failed: ${escapeLine(messageOf(error).slice(0, 200))}`,
    hint,
  );
}

/** Connects an MCP client to the endpoint at `path` of the server at TOOLGRANT_URL. */
export async function withRemoteTools<Result>(
  settings: Settings,
  { path = "/mcp", signal }: { path?: string; signal?: AbortSignal },
  use: (client: ToolClient) => Promise<Result>,
): Promise<Result> {
  const token = requireToken(settings);
  if (!/^[!-~]+$/.test(token))
    throw new Fault("unauthorized", "TOOLGRANT_TOKEN is malformed.", "Copy it again, on one line.");
  const url = `${settings.url}${path}`;
  const rethrowWithHint =
    (hint: string) =>
    (error: unknown): never => {
      throw requestFault(error, url, hint);
    };
  const client = new Client({ name: "toolgrant-cli", version: "1" });
  // With no `authProvider` and no redirects, the transport sends nothing twice.
  const requestInit = { headers: { authorization: `Bearer ${token}` }, redirect: "error" } as const;
  const rethrowBeforeCall = rethrowWithHint("Check TOOLGRANT_URL, and that the server runs.");
  try {
    await client
      .connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))
      .catch(rethrowBeforeCall);
    return await use({
      listTools: () => client.listTools(undefined, { signal }).catch(rethrowBeforeCall),
      callTool: (params) =>
        client
          .request({ method: "tools/call", params }, { timeout: CALL_TIMEOUT, signal })
          .catch(rethrowWithHint("The call may have run. Look for its receipt before you repeat it.")),
    });
  } finally {
    await client.close();
  }
}

/**
 * Calls a tool by its upstream name, at its Connector's endpoint. A token whose audience is /mcp is refused there, and
 * is then used in the compact mode of /mcp, which takes the same two names.
 */
export async function callRemoteTool(
  settings: Settings,
  connector: string,
  tool: string,
  args: JsonObject,
): Promise<BrokerToolResult> {
  let isConnected = false;
  try {
    return (await withRemoteTools(settings, { path: `/mcp/${encodeURIComponent(connector)}` }, (client) => {
      isConnected = true;
      return client.callTool({ name: tool, arguments: args });
    })) as BrokerToolResult;
  } catch (error) {
    if (isConnected || !isFault(error, "unauthorized")) throw error;
  }
  const reply = (await withRemoteTools(settings, { path: "/mcp?mode=compact" }, (client) =>
    client.callTool({ name: "external_mcp", arguments: { connector, tool, arguments: args } }),
  )) as BrokerToolResult;
  // For a model's sake, the compact mode repeats the receipt as the first block.
  return reply._meta?.["toolgrant/receipt"] ? { ...reply, content: reply.content?.slice(1) } : reply;
}
