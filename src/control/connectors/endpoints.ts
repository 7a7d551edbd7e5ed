// Turns a stored credential version into an `Endpoint`: the server's address, with the secret or token to send.
import type { Connector } from "../../core/manifest/manifest.ts";
import { isOAuthSource } from "../../core/manifest/secret.ts";
import { type Endpoint, endpointOf } from "../../io/mcp/endpoint.ts";
import type { OAuthClient } from "../../io/oauth/client.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import type { Control } from "../control.ts";
import { unseal } from "../credentials/check.ts";
import { createHolder, type Holder } from "../credentials/oauth/holder.ts";
import { loginId, type Slot } from "../credentials/oauth/stored.ts";
import type { Target } from "../state/connection.ts";

/**
 * A Target belongs to one loaded state, so its entry goes with that state. A new or erased login is therefore
 * noticed as soon as the next state is loaded.
 */
const endpointCache = new WeakMap<Target, { endpoint: Endpoint; tokenCache?: Holder }>();
const tokenCaches = new WeakMap<Control, Map<string, Holder>>();

/** Identifies the stored token record of an OAuth credential version, and the client that renews it. */
export function slotOf({ keyring }: Control, { spec }: Connector, revision: Revision): Slot {
  const client: OAuthClient = JSON.parse(unseal(keyring, revision));
  const id = client.flow === "authorization_code" ? loginId(revision) : revision.id;
  return { id, connector: revision.connector, client, headers: spec.headers };
}

function tokenCacheFor(control: Control, { id }: Slot): Holder {
  const caches = tokenCaches.get(control) ?? new Map<string, Holder>();
  const tokenCache = caches.get(id) ?? createHolder(control);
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
  target: Target,
): Endpoint | undefined {
  const found = endpointCache.get(target);
  if (found) return found.tokenCache?.ready() === found.endpoint.token ? found.endpoint : undefined;
  const { revision } = target;
  if (revision && isOAuthSource(revision.source)) return undefined;
  const endpoint = endpointOf(connector, revision && unseal(keyring, revision), revision);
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
  target: Target,
): Promise<Endpoint> {
  const { revision } = target;
  const cached = cachedEndpoint(control, connector, target);
  if (cached || revision === undefined) return cached ?? endpointOf(connector, undefined);

  const record = slotOf(control, connector, revision);
  const tokenCache = tokenCacheFor(control, record);
  // A login's token stays valid when the client secret changes, so the token alone would not show that a new
  // secret works.
  const { flow, clientSecret } = record.client;
  const verifyingSecret =
    revision.verifiedAt === null && flow === "authorization_code" && clientSecret !== undefined;
  const endpoint = endpointOf(connector, await tokenCache.load(record, verifyingSecret), revision);
  endpointCache.set(target, { endpoint, tokenCache });
  return endpoint;
}
