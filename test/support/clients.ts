import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** Every pairing of official client and protocol era. SDK 1 speaks only the 2025 revisions. */
export const CLIENTS = [
  { sdk: 1, era: "2025" },
  { sdk: 2, era: "2025" },
  { sdk: 2, era: "2026" },
] as const;

interface ClientOptions {
  url: string;
  token: string;
  sdk?: 1 | 2;
  era?: "2025" | "2026";
  /** Makes the client listen for `list_changed`. */
  onListChanged?: () => void;
}

/** An official MCP client: by default SDK 2, speaking 2026-07-28. */
export async function connectClient({ url, token, sdk = 2, era, onListChanged }: ClientOptions) {
  if (sdk === 1 && era === "2026") throw new Error("SDK 1 does not speak 2026-07-28.");
  const info = { name: "test-agent", version: "1.0.0" };
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const listChanged = onListChanged && {
    tools: { autoRefresh: false, debounceMs: 0, onChanged: onListChanged },
  };
  const mode = era === "2025" ? "legacy" : { pin: "2026-07-28" };

  const client =
    sdk === 1
      ? new Client1(info, { listChanged })
      : new Client(info, { listChanged, versionNegotiation: { mode } });
  const Transport = sdk === 1 ? Transport1 : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(url), { requestInit }));

  return {
    client,
    list: async () => (await client.listTools()).tools,
    /** `options` are the SDK's request options (`onprogress`, `signal`, `timeout`), and `_meta`. */
    call(name: string, args = {}, { _meta, ...options } = {}) {
      const params = { name, arguments: args, ...(_meta && { _meta }) };
      return sdk === 1 ? client.callTool(params, undefined, options) : client.callTool(params, options);
    },
    close: () => client.close(),
  };
}

export function refusalCode(result): string | undefined {
  return result._meta?.["toolgrant/error"]?.code;
}
