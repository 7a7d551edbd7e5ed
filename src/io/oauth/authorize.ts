// Logging in to an upstream MCP server: the OAuth authorization code flow, with PKCE.
import * as openid from "openid-client";
import { isJsonObject } from "../../core/json.ts";
import { quoted } from "../../core/text/escape.ts";
import type { GuardedFetch } from "../http/fetch.ts";
import type { IssuedTokens, OAuthClient, TokenConfig } from "./client.ts";
import { findAuthorizationServer, findProtectedResource, isUrl, oauthFault, stringsIn } from "./metadata.ts";
import { isEntra, pageRefusesResource } from "./resource-indicator.ts";
import { requestToken } from "./token-requests.ts";

/**
 * What must be kept secret from `beginAuthorization` until `finishAuthorization`, while a person signs in. It
 * is serialised as JSON, so its field names must not change.
 */
export interface PendingAuthorization {
  /** The key is serialised in the ticket of a login, so it cannot be renamed. */
  terms: TokenConfig;
  redirectUri: string;
  state: string;
  verifier: string;
}

interface AuthorizationStart {
  authorizationUrl: string;
  scopes: string[];
  pending: PendingAuthorization;
}

const USE_REGISTERED = "Register a client there, and give the Connector its client id (`auth.clientId`).";

/** Dynamic client registration (RFC 7591). */
async function registerClient(
  fetch: GuardedFetch,
  server: openid.ServerMetadata,
  redirectUri: string,
  scopes: string[],
): Promise<Pick<TokenConfig, "clientId" | "clientSecret">> {
  const { host } = new URL(server.issuer);
  if (!isUrl(server.registration_endpoint))
    throw oauthFault(`${host} does not register clients by itself.`, USE_REGISTERED);
  const authMethods = stringsIn(server.token_endpoint_auth_methods_supported);
  const response = await fetch(server.registration_endpoint, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json" },
    body: JSON.stringify({
      client_name: "toolgrant",
      // Only a native client may return to plain HTTP, which a login does only on loopback.
      application_type: redirectUri.startsWith("http:") ? "native" : "web",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: ["none", "client_secret_basic", "client_secret_post"].find((method) =>
        authMethods.includes(method),
      ),
      scope: scopes.join(" ") || undefined,
    }),
  });
  const body: unknown = response.ok ? await response.json().catch(() => undefined) : undefined;
  if (!isJsonObject(body) || typeof body.client_id !== "string" || body.client_id === "")
    throw oauthFault(`${host} refused to register a client (HTTP ${response.status}).`, USE_REGISTERED);
  const { client_id: clientId, client_secret: secret, token_endpoint_auth_method: method } = body;
  return {
    clientId,
    ...(method !== "none" && typeof secret === "string" && secret && { clientSecret: secret }),
  };
}

/** Entra and Cognito do PKCE without saying so. That is taken on trust only of an issuer that git names. */
function assertSecureSignIn(server: openid.ServerMetadata, isPinned: boolean): void {
  const { issuer, authorization_endpoint: page } = server;
  const { host } = new URL(issuer);
  const methods = stringsIn(server.code_challenge_methods_supported);
  const hasSecurePage = isUrl(page) && (page.startsWith("https:") || !issuer.startsWith("https:"));
  if (!hasSecurePage || (methods.length > 0 && !methods.includes("S256")))
    throw oauthFault(
      `${host} does not offer a secure sign-in with PKCE.`,
      "Use client credentials, or a bearer token.",
    );
  if (methods.length === 0 && !isPinned)
    throw oauthFault(
      `${host} does not say that it supports PKCE.`,
      `If it does, as Entra and Cognito do, and you trust it, set the issuer (\`auth.issuer\`) to ${quoted(issuer)}.`,
    );
}

export async function beginAuthorization(
  fetch: GuardedFetch,
  client: OAuthClient,
  headers: Record<string, string>,
  redirectUri: string,
): Promise<AuthorizationStart> {
  const protectedResource = await findProtectedResource(fetch, client.url, headers);
  // A server of MCP 2025-03-26 is its own authorization server, and publishes no resource metadata that says
  // so.
  const server = await findAuthorizationServer(
    fetch,
    client.issuer ?? protectedResource.issuer ?? new URL(client.url).origin,
  );
  const isPinned = client.issuer !== undefined;
  assertSecureSignIn(server, isPinned);
  // `scopes_supported` has been cut down to `offline_access`. A server that knows that scope issues no
  // refresh token unless it is requested.
  const scopes = [
    ...new Set([...(client.scopes ?? protectedResource.scopes), ...(server.scopes_supported ?? [])]),
  ];
  const identity = client.clientId
    ? { clientId: client.clientId }
    : await registerClient(fetch, server, redirectUri, scopes);

  const [state, verifier] = [openid.randomState(), openid.randomPKCECodeVerifier()];
  const config = new openid.Configuration(server, identity.clientId);
  openid.allowInsecureRequests(config);
  const url = openid.buildAuthorizationUrl(config, {
    redirect_uri: redirectUri,
    resource: protectedResource.resource,
    state,
    code_challenge: await openid.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...(scopes.length > 0 && { scope: scopes.join(" ") }),
    // Google's way to ask for a refresh token. Other servers ignore a parameter that they do not know.
    access_type: "offline",
    // OpenID Connect and Google give a refresh token only with consent. Entra gives one without, and this would
    // stop everybody in a tenant where only administrators may consent.
    ...(!isEntra(server) && { prompt: "consent" }),
  });
  if (isPinned && (isEntra(server) || (await pageRefusesResource(fetch, url))))
    url.searchParams.delete("resource");
  const terms = { server, resource: url.searchParams.get("resource") ?? "", ...identity };
  return { authorizationUrl: url.href, scopes, pending: { terms, redirectUri, state, verifier } };
}

/**
 * Exchanges the code for tokens. `query` is the query string of the URL that the browser was redirected to.
 */
export function finishAuthorization(
  fetch: GuardedFetch,
  client: OAuthClient,
  { terms, redirectUri, state, verifier }: PendingAuthorization,
  query: string,
): Promise<IssuedTokens> {
  const returnedTo = new URL(redirectUri);
  returnedTo.search = query;
  const checks = { expectedState: state, pkceCodeVerifier: verifier };
  return requestToken(fetch, client, terms, (config, resource) =>
    openid.authorizationCodeGrant(config, returnedTo, checks, resource),
  );
}
