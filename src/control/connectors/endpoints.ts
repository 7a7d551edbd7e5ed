// Turns a stored credential version into an `UpstreamEndpoint`: the server's address, with the secret or token to send.
import type { Connector } from "../../core/manifest/manifest.ts";
import { isOAuthSource } from "../../core/manifest/secret.ts";
import { createUpstreamEndpoint, type UpstreamEndpoint } from "../../io/mcp/endpoint.ts";
import type { OAuthClient } from "../../io/oauth/client.ts";
import type { CredentialVersion } from "../../io/postgres/tables/credentials.ts";
import type { Control } from "../control.ts";
import { decryptCredential } from "../credentials/encryption.ts";
import { createTokenCache, type TokenCache } from "../credentials/oauth/token-cache.ts";
import { loginId, type TokenRecord } from "../credentials/oauth/token-record.ts";
import type { ConnectionTarget } from "../state/connection.ts";
import type { LiveState } from "../state/live.ts";

/**
 * A `ConnectionTarget` belongs to one loaded state, so its entry goes with that state. A new or erased login is therefore
 * noticed as soon as the next state is loaded.
 */
const endpointCache = new WeakMap<
  ConnectionTarget,
  { endpoint: UpstreamEndpoint; tokenCache?: TokenCache }
>();
const tokenCaches = new WeakMap<Control, Map<string, TokenCache>>();

/** Identifies the stored token record of an OAuth credential version, and the client that renews it. */
export function tokenRecordOf(
  { keyring }: Control,
  { spec }: Connector,
  version: CredentialVersion,
): TokenRecord {
  const client: OAuthClient = JSON.parse(decryptCredential(keyring, version));
  const id = client.flow === "authorization_code" ? loginId(version) : version.id;
  return { id, connector: version.connector, client, headers: spec.headers };
}

/** The token record of the applied Connector, if its calls use this very login. */
export function loginInUse(
  control: Control,
  state: LiveState,
  { id, connector: name }: TokenRecord,
): TokenRecord | undefined {
  const connector = state.policy.connectors.get(name);
  const version = connector && state.connection(connector).active?.version;
  return version && loginId(version) === id ? tokenRecordOf(control, connector.manifest, version) : undefined;
}

export function tokenCacheFor(control: Control, { id }: TokenRecord): TokenCache {
  const caches = tokenCaches.get(control) ?? new Map<string, TokenCache>();
  const tokenCache = caches.get(id) ?? createTokenCache(control);
  tokenCaches.set(control, caches.set(id, tokenCache));
  return tokenCache;
}

/**
 * Returns undefined if getting the endpoint's token would take a query or a request. Throws
 * `keyring_unavailable`.
 */
export function cachedEndpoint(
  { keyring }: Control,
  connector: Connector,
  target: ConnectionTarget,
): UpstreamEndpoint | undefined {
  const found = endpointCache.get(target);
  if (found) return found.tokenCache?.ready() === found.endpoint.token ? found.endpoint : undefined;
  const { version } = target;
  if (version && isOAuthSource(version.source)) return undefined;
  const endpoint = createUpstreamEndpoint(connector, version && decryptCredential(keyring, version), version);
  endpointCache.set(target, { endpoint });
  return endpoint;
}

/**
 * Like `cachedEndpoint`, but loads or renews an OAuth token if need be. Throws a Fault that says why there is
 * no token.
 */
export async function openEndpoint(
  control: Control,
  connector: Connector,
  target: ConnectionTarget,
): Promise<UpstreamEndpoint> {
  const { version } = target;
  const cached = cachedEndpoint(control, connector, target);
  if (cached || version === undefined) return cached ?? createUpstreamEndpoint(connector, undefined);

  const record = tokenRecordOf(control, connector, version);
  const tokenCache = tokenCacheFor(control, record);
  // A login's token stays valid when the client secret changes, so the token alone would not show that a new
  // secret works.
  const { flow, clientSecret } = record.client;
  const verifyingSecret =
    version.verifiedAt === null && flow === "authorization_code" && clientSecret !== undefined;
  const endpoint = createUpstreamEndpoint(connector, await tokenCache.load(record, verifyingSecret), version);
  endpointCache.set(target, { endpoint, tokenCache });
  return endpoint;
}
