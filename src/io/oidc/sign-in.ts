// Signing a person in to the console: OpenID Connect's authorization code flow with PKCE, as a public client.
import { LRUCache } from "lru-cache";
import * as oidc from "openid-client";
import type { JsonObject } from "../../core/json.ts";
import type { GuardedFetch } from "../http/fetch.ts";
import { discoverIssuer } from "./discovery.ts";
import { throwSignInFault } from "./sign-in-faults.ts";

/** An issuer's metadata is cached, because anybody can begin a sign-in without authenticating. */
const METADATA_TTL_MS = 300_000;

interface OidcClient {
  url: string;
  clientId: string;
  scopes?: string[] | undefined;
}

/** What the browser that began a sign-in must bring back. */
interface PendingSignIn {
  redirectUri: string;
  state: string;
  nonce: string;
  verifier: string;
}

export interface RelyingParty {
  begin(client: OidcClient, redirectUri: string): Promise<{ url: string; attempt: PendingSignIn }>;
  /**
   * Returns the ID token's claims. `query` is the query string of the URL that the browser was redirected to.
   */
  finish(client: OidcClient, attempt: PendingSignIn, query: string): Promise<JsonObject>;
}

export function relyingParty(fetch: GuardedFetch, allowHttp: boolean): RelyingParty {
  const servers = new LRUCache<string, JsonObject>({
    max: 100,
    ttl: METADATA_TTL_MS,
    fetchMethod: (url) => discoverIssuer(fetch, url),
  });

  async function configure({ url, clientId }: OidcClient): Promise<oidc.Configuration> {
    const server = (await servers.forceFetch(url)) as oidc.ServerMetadata;
    const config = new oidc.Configuration(server, clientId, undefined, oidc.None());
    config[oidc.customFetch] = (address, options) => fetch(address, options as Parameters<GuardedFetch>[1]);
    if (allowHttp) oidc.allowInsecureRequests(config);
    oidc.enableNonRepudiationChecks(config);
    return config;
  }

  async function begin(client: OidcClient, redirectUri: string): ReturnType<RelyingParty["begin"]> {
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    const url = oidc.buildAuthorizationUrl(await configure(client), {
      redirect_uri: redirectUri,
      scope: [...new Set(["openid", ...(client.scopes ?? ["email", "profile"])])].join(" "),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, attempt: { redirectUri, state, nonce, verifier } };
  }

  async function finish(client: OidcClient, attempt: PendingSignIn, query: string): Promise<JsonObject> {
    const tokens = await oidc.authorizationCodeGrant(
      await configure(client),
      new URL(query, attempt.redirectUri),
      {
        expectedState: attempt.state,
        expectedNonce: attempt.nonce,
        pkceCodeVerifier: attempt.verifier,
        idTokenExpected: true,
      },
    );
    return tokens.claims() as JsonObject;
  }

  return {
    begin: (...given) => begin(...given).catch(throwSignInFault),
    finish: (...given) => finish(...given).catch(throwSignInFault),
  };
}
