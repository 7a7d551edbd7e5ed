import { Fault } from "../../core/fault.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { sameIssuerUrl } from "../../core/policy/claims.ts";
import { quoted } from "../../core/text/escape.ts";
import type { GuardedFetch } from "../http/fetch.ts";

/** The timeout is short because a caller may wait for two requests in a row: the metadata, then the keys. */
const FETCH_OPTIONS = { headers: { accept: "application/json" }, timeout: 5_000 };
/** Kubernetes serves keys only as the first of these types, and most other issuers only as the second. */
const KEYS_OPTIONS = { ...FETCH_OPTIONS, headers: { accept: "application/jwk-set+json, application/json" } };

function issuerFault(message: string): Fault {
  return new Fault("issuer_unusable", message, "Check that the Issuer's url is the iss claim of its tokens.");
}

async function readJsonObject(response: Response, url: string): Promise<JsonObject> {
  if (response.status !== 200) throw issuerFault(`${quoted(url)} answered HTTP ${response.status}.`);
  const document: unknown = await response.json().catch(() => undefined);
  if (!isJsonObject(document)) throw issuerFault(`${quoted(url)} did not answer with a JSON object.`);
  return document;
}

/** An issuer's metadata, by OpenID Connect Discovery or else RFC 8414. */
export async function discoverIssuer(fetch: GuardedFetch, issuer: string): Promise<JsonObject> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const url = `${origin}${path}/.well-known/openid-configuration`;
  let response = await fetch(url, FETCH_OPTIONS);
  if (response.status === 404) {
    response = await fetch(`${origin}/.well-known/oauth-authorization-server${path}`, FETCH_OPTIONS);
  }
  const metadata = await readJsonObject(response, url);
  if (typeof metadata.issuer !== "string" || !sameIssuerUrl(metadata.issuer, issuer)) {
    throw issuerFault(`${quoted(url)} describes another issuer, ${quoted(String(metadata.issuer))}.`);
  }
  return metadata;
}

/** The keys that an issuer publishes now. */
export async function fetchKeys(fetch: GuardedFetch, issuer: string): Promise<JsonObject[]> {
  const { jwks_uri: url } = await discoverIssuer(fetch, issuer);
  if (typeof url !== "string") throw issuerFault(`The metadata of ${quoted(issuer)} has no jwks_uri.`);
  const { keys } = await readJsonObject(await fetch(url, KEYS_OPTIONS), url);
  if (!Array.isArray(keys)) throw issuerFault(`${quoted(url)} is not a JSON Web Key Set.`);
  return keys.filter(isJsonObject);
}
