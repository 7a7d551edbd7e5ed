// The commands' MCP client. It speaks only to a broker, which keeps no sessions and answers in JSON. The official
// client would round the 64-bit ids in arguments and results.
import { randomUUID } from "node:crypto";
import { chooseTools, type ToolClient } from "../../agent/rounds/offer.ts";
import { Fault, isFault, messageOf } from "../../core/fault.ts";
import { arrayOrEmpty, isJsonObject, type JsonObject, objectOrEmpty } from "../../core/json.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { ownClientName } from "../../io/files/packaged.ts";
import type { Remote } from "../remote.ts";
import type { BrokerToolResult } from "./local-caller.ts";

const BEFORE_CALL = "Check the server's URL, and that the server runs.";
const AFTER_CALL = "The call may have run. Look for its receipt before you repeat it.";

/** `reason` is the message of the server's JSON-RPC error, or of the network's. */
function requestFault(
  status: number | undefined,
  reason: string | undefined,
  url: string,
  hint: string,
): Fault {
  const shown = reason && escapeLine(reason.slice(0, 500));
  if (status === 401)
    return new Fault(
      "unauthorized",
      `The token was refused. ${shown ?? "It is unknown, expired or revoked."}`,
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
      "Check the Connector's name, and that the server is a broker.",
    );
  const what = shown ?? `the reply (HTTP ${status}) is not from toolgrant's MCP endpoint.`;
  return new Fault("server_unreachable", `The request to ${url} failed: ${what}`, hint);
}

function readReply(text: string): JsonObject {
  try {
    return objectOrEmpty(parseJson(text));
  } catch {
    return {};
  }
}

/** Sends one request, once, and returns its result. It follows no redirect, so the token goes nowhere else. */
async function request(
  { url, token, signal }: { url: string; token: string; signal: AbortSignal | undefined },
  method: string,
  params: object,
): Promise<JsonObject> {
  if (!/^[!-~]+$/.test(token))
    throw new Fault("unauthorized", "TOOLGRANT_TOKEN is malformed.", "Copy it again, on one line.");
  const hint = method === "tools/call" ? AFTER_CALL : BEFORE_CALL;
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": "2025-11-25",
    "user-agent": ownClientName("cli"),
  };
  const body = stringifyJson({ jsonrpc: "2.0", id: randomUUID(), method, params });
  const [status, text] = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" })
    .then(async (response) => [response.status, await response.text()] as const)
    .catch((error: unknown) => {
      throw requestFault(undefined, messageOf(error), url, hint);
    });
  const { result, error } = readReply(text);
  if (isJsonObject(result)) return result;
  const { message } = objectOrEmpty(error);
  throw requestFault(status, typeof message === "string" ? message : undefined, url, hint);
}

/** Connects an MCP client to the endpoint at `path` of a server. */
export async function withRemoteTools<Result>(
  remote: Remote,
  { path = "/mcp", signal }: { path?: string; signal?: AbortSignal },
  use: (client: ToolClient) => Promise<Result>,
): Promise<Result> {
  const send = (method: string, params: object): Promise<JsonObject> =>
    remote.withToken((token) => request({ url: `${remote.url}${path}`, token, signal }, method, params));
  // A wrong URL or token shows here, where it is certain that no call was made.
  await send("ping", {});
  return use({
    listTools: async () => ({ tools: arrayOrEmpty((await send("tools/list", {})).tools) }),
    callTool: (params) => send("tools/call", params),
  });
}

/** The server's own name for a tool, by the caller's listing. If that does not have the tool, it is what was typed. */
async function ownNameAtServer(remote: Remote, connector: string, typed: string): Promise<string> {
  const offers = await withRemoteTools(remote, {}, (client) =>
    chooseTools(client, { connectors: [connector], tools: [typed] }),
  ).catch(() => []);
  return offers.some(({ tool }) => tool === typed) ? typed : (offers[0]?.tool ?? typed);
}

/**
 * Calls a tool at its Connector's endpoint. A token whose audience is /mcp is refused there, and
 * is then used in the compact mode of /mcp, which takes the same two names.
 */
export async function callRemoteTool(
  remote: Remote,
  connector: string,
  typed: string,
  args: JsonObject,
): Promise<BrokerToolResult> {
  const tool = await ownNameAtServer(remote, connector, typed);
  let isConnected = false;
  try {
    return (await withRemoteTools(remote, { path: `/mcp/${encodeURIComponent(connector)}` }, (client) => {
      isConnected = true;
      return client.callTool({ name: tool, arguments: args });
    })) as BrokerToolResult;
  } catch (error) {
    if (isConnected || !isFault(error, "unauthorized")) throw error;
  }
  const reply = (await withRemoteTools(remote, { path: "/mcp?mode=compact" }, (client) =>
    client.callTool({ name: "external_mcp", arguments: { connector, tool, arguments: args } }),
  )) as BrokerToolResult;
  // For a model's sake, the compact mode repeats the receipt as the first block.
  return reply._meta?.["toolgrant/receipt"] ? { ...reply, content: reply.content?.slice(1) } : reply;
}
