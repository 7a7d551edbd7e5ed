// Splits a server's headers and OAuth settings into one credential, and the headers that can be committed.
import { checkHeaders } from "../manifest/checks/headers.ts";
import type { WrittenConnector } from "../manifest/manifest.ts";
import { quoted } from "../text/escape.ts";
import type { OAuthClient, RemoteServer, Skip } from "./server.ts";
import {
  hasOpaqueWord,
  hasVariable,
  isPlaceholder,
  isPublicSetting,
  isSettingName,
  mentionsSecret,
  variableName,
} from "./values.ts";

/** `missing` is a placeholder, or something that the client asks for or puts together. */
export type ImportedSecret =
  { kind: "literal"; value: string } | { kind: "variable"; name: string } | { kind: "missing" };

interface Credential {
  auth?: Omit<NonNullable<WrittenConnector["spec"]["auth"]>, "secret">;
  secret?: ImportedSecret;
}

export interface SplitHeaders extends Credential {
  headers: Record<string, string>;
  /** What was left out, and how to add it. */
  notes: string[];
}

type Header = RemoteServer["headers"][number];

/** toolgrant sets these itself. */
const PROTOCOL_HEADER = /^(accept.*|content-.*|connection|cache-control|mcp-protocol-version)$/i;
/** Only a known word is taken for a scheme, since the first word of any other value may be part of the secret. */
const SCHEME = /^((?:[a-z]{1,12}-)?(?:bearer|basic|token|key|apikey|bot|oauth|jwt|ssws))(?:\s+|$)/i;

function readSecret(text: string): ImportedSecret {
  if (!hasVariable(text)) return isPlaceholder(text) ? { kind: "missing" } : { kind: "literal", value: text };
  const name = variableName(text);
  return name === undefined ? { kind: "missing" } : { kind: "variable", name };
}

function headerCredential([header, value]: Header): Credential {
  const [prefix, scheme] = (/^authorization$/i.test(header) && SCHEME.exec(value)) || [];
  if (prefix === undefined) return { auth: { type: "header", header }, secret: readSecret(value) };
  return {
    auth: { type: "bearer", scheme: scheme?.toLowerCase() === "bearer" ? undefined : scheme },
    secret: readSecret(value.slice(prefix.length)),
  };
}

function oauthCredential({ clientSecret, scopes, ...client }: OAuthClient, notes: string[]): Credential {
  const known = (text: string | undefined, flag: string): string | undefined => {
    if (text === undefined || readSecret(text).kind === "literal") return text;
    notes.push(`The file does not spell out one of its OAuth settings. Give it to \`connect\` with ${flag}.`);
    return undefined;
  };
  const [clientId, issuer] = [known(client.clientId, "--client-id"), known(client.issuer, "--issuer")];
  return {
    auth: { type: "oauth2", flow: client.flow, clientId, issuer, scopes: scopes[0] ? scopes : undefined },
    secret: clientSecret === undefined ? undefined : readSecret(clientSecret),
  };
}

/** A slip of the hand can put a secret where a header's name belongs. */
function isHeaderName(name: string): boolean {
  return /^[\w.-]+$/.test(name) && !hasOpaqueWord(name);
}

function isPublic([name, value]: Header): boolean {
  const isAccepted = checkHeaders({ [name]: value }, undefined).next().done === true;
  return isAccepted && isPublicSetting(name, value) && !hasVariable(value) && !isPlaceholder(value);
}

/** A setting such as `X-Tenant: ${TENANT}` lacks its value, but is no credential. */
function mayBeCredential([name, value]: Header): boolean {
  return isHeaderName(name) && !(isSettingName(name) && (hasVariable(value) || isPlaceholder(value)));
}

function headerName([name]: Header): string {
  return isHeaderName(name) ? quoted(name) : "with an odd name";
}

export function splitHeaders({
  headers: all,
  oauth,
}: Pick<RemoteServer, "headers" | "oauth">): SplitHeaders | Skip {
  const headers = all.filter(([name]) => !PROTOCOL_HEADER.test(name));
  const withheld = headers.filter((header) => !isPublic(header));
  const named = withheld.filter(([name]) => isHeaderName(name) && mentionsSecret(name));
  const credentials = named.length > 0 || oauth ? named : withheld.filter(mayBeCredential);
  if (credentials.length > 1) {
    return {
      skip: `The headers ${credentials.map(headerName).join(" and ")} may each hold a secret, and a Connector sends only one. If the server needs only one, remove the others and run this again.`,
    };
  }

  const [credential] = credentials;
  const notes = withheld
    .filter((header) => header !== credential)
    .map(
      (header) =>
        `The header ${headerName(header)} was left out. If it is no secret, add it to spec.headers.`,
    );
  return {
    ...(credential ? headerCredential(credential) : oauth && oauthCredential(oauth, notes)),
    headers: Object.fromEntries(headers.filter(isPublic)),
    notes,
  };
}
