import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { ToolClient } from "../../agent/rounds/offer.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Settings } from "../../io/settings.ts";
import { requireToken } from "../client.ts";

/** Longer than the largest `callTime` that a Connector may set, so that the broker always times out first. */
const CALL_TIMEOUT = 11 * 60_000;

function requestFault(error: unknown, url: string, hint: string): Fault {
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (status === 401)
    return new Fault("unauthorized", "TOOLGRANT_TOKEN is unknown, expired or revoked.", "Get a new one.");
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

/**
 * Connects an MCP client to the server at TOOLGRANT_URL. It offers all of the caller's tools, or with
 * `connector`, only that Connector's tools, under their upstream names.
 */
export async function withRemoteTools<Result>(
  settings: Settings,
  { connector, signal }: { connector?: string; signal?: AbortSignal },
  use: (client: ToolClient) => Promise<Result>,
): Promise<Result> {
  const token = requireToken(settings);
  if (!/^[!-~]+$/.test(token))
    throw new Fault("unauthorized", "TOOLGRANT_TOKEN is malformed.", "Copy it again, on one line.");
  const url = `${settings.url}/mcp${connector === undefined ? "" : `/${encodeURIComponent(connector)}`}`;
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
