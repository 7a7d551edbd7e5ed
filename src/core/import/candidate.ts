// Turns one entry of a settings file into what its Connector would say, or into the reason why it gets none.
import { findToken } from "../text/tokens.ts";
import { type SplitHeaders, splitHeaders } from "./credential.ts";
import { type RemoteServer, readServer, type Skip } from "./server.ts";
import { type Client, type SettingsEntry, WITHHELD_NAME } from "./settings.ts";
import { publicUrl } from "./url.ts";

/** Only `secret` may hold a secret. */
export interface Candidate extends SplitHeaders {
  /** A valid name, which other entries may want too. */
  name: string;
  url: string;
  sse: boolean;
}

/** A tool's name starts with its Connector's, and clients take at most 64 characters in all. */
const MAX_NAME_LENGTH = 40;

export const IS_TOOLGRANT: Skip = { skip: "It already points at toolgrant." };
const TWO_SECRETS: Skip = {
  skip: "Its URL and its headers may each hold a secret, and a Connector sends only one. If the server needs only one, remove the others and run this again.",
};

function slug(text: string): string {
  const latin = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (latin.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** A name with no Latin letter gives way to the host's, such as `acme` for mcp.acme.example. */
function connectorName(entry: string, url: string): string {
  const host = new URL(url).hostname.replace(/^((www|mcp|api)\.)+(?=.*\.)|\.[a-z]+$/g, "");
  const names = [entry === WITHHELD_NAME ? "" : slug(entry), slug(host)];
  return names.find((name) => /[a-z]/.test(name)) ?? (names[0] || "server");
}

function pointsAtToolgrant(
  name: string,
  { url, headers }: RemoteServer,
  endpoint: string | undefined,
): boolean {
  const hasOurToken = headers.some(([, value]) => findToken(value)?.id !== undefined);
  const isOurUrl = endpoint !== undefined && `${url.split("?")[0]}/`.startsWith(`${endpoint}/`);
  return name.toLowerCase() === "toolgrant" || url.includes("TOOLGRANT_MCP_URL") || isOurUrl || hasOurToken;
}

/** `endpoint` is toolgrant's own MCP URL, if that is known. */
export function readCandidate(
  entry: SettingsEntry,
  client: Client,
  endpoint: string | undefined,
): Candidate | Skip {
  const server = readServer(entry.fields, client);
  if ("skip" in server) return server;
  if (pointsAtToolgrant(entry.name, server, endpoint)) return IS_TOOLGRANT;
  if (entry.disabled) return { skip: "It is disabled. To import it, enable it and run this again." };

  const location = publicUrl(server.url);
  if ("skip" in location) return location;
  const { url, authorization, notes } = location;
  if (authorization !== undefined) server.headers.push(["Authorization", authorization]);
  const split = splitHeaders(server);
  if ("skip" in split) return authorization === undefined ? split : TWO_SECRETS;

  split.notes.push(...notes);
  if (server.filtersTools) split.notes.push("The file limits its tools. Review and grant only those.");
  if (/^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(new URL(url).hostname))
    split.notes.push("Its URL is a loopback address, which will mean the machine that runs toolgrant.");
  return { ...split, name: connectorName(entry.name, url), url, sse: server.sse };
}
