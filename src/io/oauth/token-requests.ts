// Requests to an OAuth token endpoint. When one is refused, only a standard error code is reported, and never
// the server's own text.
import * as openid from "openid-client";
import { Fault } from "../../core/fault.ts";
import type { GuardedFetch } from "../http/fetch.ts";
import type { IssuedTokens, OAuthClient, TokenConfig } from "./client.ts";
import { findAuthorizationServer, findProtectedResource, oauthFault, stringsIn } from "./metadata.ts";

const HINTS = new Map([
  ["invalid_client", "Check `auth.clientId` and the client secret."],
  ["unauthorized_client", "Allow this flow for the client, at the authorization server."],
  ["unsupported_grant_type", "Check `auth.flow`."],
  ["invalid_scope", "Check `auth.scopes`."],
  ["invalid_target", "Check the Connector's `url`, and that the client may ask for that resource."],
  ["invalid_grant", "Sign in again, with `toolgrant login`."],
  ["invalid_request", "Check the authorization server's log."],
  ["access_denied", "Sign in with an account that may use this server, and consent."],
  ["temporarily_unavailable", "Try again later."],
  ["server_error", "Try again later."],
]);

/**
 * A token must be printable ASCII of bounded length: it goes into a header, and every result is searched for
 * it.
 */
const VALID_TOKEN = /^[!-~]{1,16384}$/;

function oauthErrorCode(error: unknown): string | undefined {
  if (error instanceof openid.WWWAuthenticateChallengeError) return "invalid_client";
  const isAnswer =
    error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
  return isAnswer ? error.error : undefined;
}

/**
 * The Fault's code is `oauth_grant_ended` if the authorization code or refresh token will never work again.
 */
function tokenFault(error: unknown, { clientId }: OAuthClient, { server }: TokenConfig): Fault {
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof Fault) return cause;
  const { host } = new URL(server.issuer);
  const code = oauthErrorCode(error) ?? "";
  // If the rejected client was registered dynamically, the remedy is to log in again, which registers a new
  // one.
  const hint = HINTS.get(code === "invalid_client" && clientId === undefined ? "invalid_grant" : code);
  if (hint) {
    const kind = code === "invalid_grant" ? "oauth_grant_ended" : "oauth_failed";
    return new Fault(kind, `${host} refused to issue a token (${code}).`, hint);
  }
  const answer = cause instanceof Response ? `HTTP ${cause.status}` : "nothing that OAuth allows";
  return oauthFault(
    `Asked for a token, ${host} answered ${answer}.`,
    "Check the authorization server's log.",
  );
}

/**
 * The client authentication methods to try, in order. The metadata lists the methods that the server
 * supports, but not the one that it expects from this client.
 */
function clientAuthMethods({ server }: TokenConfig, secret: string | undefined): openid.ClientAuth[] {
  if (secret === undefined) return [openid.None()];
  const supported = stringsIn(server.token_endpoint_auth_methods_supported);
  if (!supported.includes("client_secret_post")) return [openid.ClientSecretBasic(secret)];
  const basic = supported.includes("client_secret_basic") ? [openid.ClientSecretBasic(secret)] : [];
  return [...basic, openid.ClientSecretPost(secret)];
}

function toIssuedTokens(answer: openid.TokenEndpointResponse): IssuedTokens {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = answer;
  if (answer.token_type !== "bearer" || !VALID_TOKEN.test(accessToken))
    throw new Error("Not a bearer token.");
  const isStated = seconds !== undefined && seconds > 0 && seconds < 2 ** 31;
  return { accessToken, refreshToken, lifetime: isStated ? seconds * 1000 : undefined };
}

export async function requestToken(
  fetch: GuardedFetch,
  client: OAuthClient,
  tokenConfig: TokenConfig,
  send: (config: openid.Configuration) => Promise<openid.TokenEndpointResponse>,
): Promise<IssuedTokens> {
  let lastError: unknown;
  for (const authentication of clientAuthMethods(
    tokenConfig,
    client.clientSecret ?? tokenConfig.clientSecret,
  )) {
    const config = new openid.Configuration(tokenConfig.server, tokenConfig.clientId, {}, authentication);
    config[openid.customFetch] = fetch;
    // The network guard decides whether plain HTTP is allowed, so turn off the library's own check.
    openid.allowInsecureRequests(config);
    try {
      return toIssuedTokens(await send(config));
    } catch (error) {
      lastError = error;
      // Only `invalid_client` is safe to retry with the next method: the code or refresh token has not been
      // used up.
      if (oauthErrorCode(error) !== "invalid_client") break;
    }
  }
  throw tokenFault(lastError, client, tokenConfig);
}

export async function refreshTokens(
  fetch: GuardedFetch,
  client: OAuthClient,
  tokenConfig: TokenConfig,
  refreshToken: string,
): Promise<IssuedTokens> {
  const issued = await requestToken(fetch, client, tokenConfig, (config) =>
    openid.refreshTokenGrant(config, refreshToken, { resource: tokenConfig.resource }),
  );
  return { ...issued, refreshToken: issued.refreshToken ?? refreshToken };
}

/**
 * The client credentials flow. The issuer and scopes come only from the Connector, and not from the MCP
 * server's metadata, because no person is there to check what the server would choose.
 */
export async function clientCredentials(
  fetch: GuardedFetch,
  client: OAuthClient,
  headers: Record<string, string>,
): Promise<IssuedTokens> {
  const { url, issuer = "", clientId = "", scopes } = client;
  const { resource } = await findProtectedResource(fetch, url, headers);
  const tokenConfig = { server: await findAuthorizationServer(fetch, issuer), resource, clientId };
  const issued = await requestToken(fetch, client, tokenConfig, (config) =>
    openid.clientCredentialsGrant(config, { resource, ...(scopes && { scope: scopes.join(" ") }) }),
  );
  return { ...issued, refreshToken: undefined };
}
