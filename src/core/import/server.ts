// Reads one entry of a settings file, in any client's spelling, into one form.
import { arrayOrEmpty, isJsonObject, type Json, type JsonObject, objectOrEmpty } from "../json.ts";
import { mcpRemoteFields } from "./mcp-remote.ts";
import type { Client } from "./settings.ts";
import { fillVariables } from "./values.ts";

/** Why an entry is not imported, and what to do. It quotes no value of the entry. */
export interface Skip {
  skip: string;
}

export interface OAuthClient {
  flow?: "client_credentials";
  issuer?: string;
  clientId?: string;
  clientSecret?: string;
  scopes: string[];
}

/** Any of its texts may hold a secret, a variable or a placeholder. */
export interface RemoteServer {
  url: string;
  sse: boolean;
  headers: [name: string, value: string][];
  oauth: OAuthClient | undefined;
  filtersTools: boolean;
}

const MAX_ENTRY_LENGTH = 32 * 1024;
const TOOL_FILTERS = ["includeTools", "excludeTools", "enabled_tools", "disabled_tools"];

function firstText(...values: (Json | undefined)[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value.trim() !== "")?.trim();
}

function textEntries(map: Json | undefined): [string, string][] {
  return Object.entries(objectOrEmpty(map)).flatMap(([name, value]) =>
    typeof value === "object" ? [] : [[name.trim(), String(value).trim()]],
  );
}

/** Of two headers with one name, the later counts, as in Codex. */
function headersOf(fields: JsonObject, fill: (text: string) => string): [string, string][] {
  const variable = firstText(fields.bearer_token_env_var);
  const token = variable === undefined ? firstText(fields.bearer_token) : `\${${variable}}`;
  const headers: [string, string][] = [
    ...textEntries(fields.headers),
    ...textEntries(fields.http_headers),
    ...textEntries(fields.env_http_headers).map(([name, from]): [string, string] => [name, `\${${from}}`]),
    ...textEntries({ Authorization: token === undefined ? null : `Bearer ${token}` }),
  ];
  const byName = new Map(headers.map((header) => [header[0].toLowerCase(), header]));
  return Array.from(byName.values(), ([name, value]) => [name, fill(value).trim()]);
}

function oauthOf(fields: JsonObject, fill: (text: string) => string): OAuthClient | undefined {
  const client = [fields.oauth, fields.auth].find(isJsonObject);
  if (client?.enabled === false || !(client || fields.scopes || fields.auth === "oauth")) return undefined;
  const text = (...keys: string[]): string | undefined => {
    const value = firstText(...keys.map((key) => client?.[key]));
    return value && fill(value);
  };
  const scopes = [client?.scopes ?? client?.scope ?? fields.scopes].flat();
  return {
    flow: client?.flow === "client_credentials" ? client.flow : undefined,
    issuer: text("issuer"),
    clientId: text("clientId", "CLIENT_ID", "client_id"),
    clientSecret: text("clientSecret", "CLIENT_SECRET", "client_secret"),
    scopes: scopes.flatMap((scope) => firstText(scope)?.split(/\s+/) ?? []),
  };
}

function usesSse(fields: JsonObject, url: string, client: Client): boolean {
  if (fields.httpUrl !== undefined) return false;
  const type = firstText(fields.type, fields.transport)?.toLowerCase();
  const lastSegment = url.split("?")[0]?.split("/").findLast(Boolean);
  if (type === "sse") return true;
  // Gemini CLI documents `url` as SSE, but its newer versions try both transports.
  if (type === undefined && client === "Gemini CLI" && !fields.bridged) return lastSegment !== "mcp";
  // VS Code falls back to SSE even when the type says http.
  return lastSegment === "sse" && (type === undefined || (client === "VS Code" && !fields.bridged));
}

function hasForeignCredential(fields: JsonObject): boolean {
  const { headersHelper, http_headers_helper, authProviderType = "dynamic_discovery", auth } = fields;
  return (
    (headersHelper ?? http_headers_helper) !== undefined ||
    authProviderType !== "dynamic_discovery" ||
    (typeof auth === "string" && auth !== "oauth")
  );
}

export function readServer(entry: JsonObject, client: Client): RemoteServer | Skip {
  if (JSON.stringify(entry, (_, value) => (typeof value === "bigint" ? 0 : value)).length > MAX_ENTRY_LENGTH)
    return {
      skip: `It is over ${MAX_ENTRY_LENGTH / 1024} KiB long. If it is a remote server, use \`toolgrant connect\`.`,
    };
  const isCommand = entry.command !== undefined && (entry.httpUrl ?? entry.url) === undefined;
  const fields = isCommand ? mcpRemoteFields(entry) : entry;
  if (fields === undefined)
    return { skip: "It is a local program (stdio), and toolgrant connects only to remote servers." };
  const written = firstText(fields.httpUrl, fields.url, fields.serverUrl);
  if (written === undefined) return { skip: "It has no URL and no command." };
  if (hasForeignCredential(fields)) {
    return {
      skip: "The client gets its credential from a program, a file or its own account. Put a credential in TOOLGRANT_SECRETS_DIR, and use `toolgrant connect`.",
    };
  }

  const env = new Map(textEntries(fields.env));
  const fill = (text: string): string => fillVariables(text, env);
  const url = fill(written).trim();
  return {
    url,
    sse: usesSse(fields, url, client),
    headers: headersOf(fields, fill),
    oauth: oauthOf(fields, fill),
    filtersTools: TOOL_FILTERS.some((key) => arrayOrEmpty(fields[key]).length > 0),
  };
}
