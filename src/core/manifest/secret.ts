// Identifies the secrets that manifests refer to, and the origins that receive them. Nothing here reads a
// secret.
import { memoize } from "../collections.ts";
import { digestOf } from "../digest.ts";
import type { Connector, ConnectorAuth, SecretRef, Sink } from "./manifest.ts";
import { sinkOrigin } from "./sink.ts";

const OAUTH_PREFIX = "oauth2:";

/** Where a secret is kept, for a message. */
export function describeSecret(ref: SecretRef): string {
  if ("file" in ref) return `file "${ref.file}" in TOOLGRANT_SECRETS_DIR`;
  return "env" in ref
    ? `variable TOOLGRANT_SECRET_${ref.env}`
    : `field "${ref.key}" of ${ref.vault} in Vault`;
}

function secretKey(ref: SecretRef): string {
  if ("file" in ref) return `file:${ref.file}`;
  return "env" in ref ? `env:${ref.env}` : `vault:${ref.vault}#${ref.key}`;
}

/**
 * Identifies where a credential comes from: two Connectors have the same key if they ask for the same
 * credential. The key is stored in the database, so its format must not change.
 */
export function credentialSourceKey({ url, auth }: Connector["spec"]): string {
  if (auth.type === "none") return "";
  if (auth.type !== "oauth2") return secretKey(auth.secret);
  const { flow, issuer, clientId, scopes, secret } = auth;
  return `${OAUTH_PREFIX}${digestOf(url)}/${digestOf({ flow, issuer, clientId, scopes, secret })}`;
}

/**
 * Takes a `credentialSourceKey`. One credential version may be used in place of another only if their
 * audiences are equal. An OAuth token's audience is its server's URL; all static secrets share one audience.
 */
export function credentialAudience(source: string): string {
  return isOAuthSource(source) ? source.slice(0, source.indexOf("/")) : "";
}

export function isOAuthSource(source: string): boolean {
  return source.startsWith(OAUTH_PREFIX);
}

/** Whether a person must sign in before the Connector has a token. */
export function usesLogin(auth: ConnectorAuth): boolean {
  return auth.type === "oauth2" && auth.flow === "authorization_code";
}

/** Whether each caller links their own account, so that the Connector's credential serves only discovery. */
export function isPerCaller(auth: ConnectorAuth): boolean {
  return auth.type !== "none" && auth.per === "caller";
}

/** A digest of all that a person agreed to when they linked an account. Null if the Connector takes no connections. */
export const connectionBinding = memoize(({ metadata, spec }: Connector): string | null => {
  const { url, auth } = spec;
  if (auth.type === "none" || auth.per !== "caller") return null;
  const client = auth.type === "oauth2" && { issuer: auth.issuer, id: auth.clientId, scopes: auth.scopes };
  return digestOf([metadata.name, url, client]);
});

/** A secret, and an origin that it is sent to. */
export interface SecretPairing {
  secret: SecretRef;
  origin: string;
  /** The secret is an OAuth client secret, and this origin receives only the tokens obtained with it. */
  asToken?: true;
  /** This origin receives only signatures that are made with the secret. */
  asSignature?: true;
}

/**
 * The origins that receive a Connector's secret. An OAuth client secret goes to its issuer, and the tokens
 * obtained with it go to the MCP server.
 */
export function secretPairings({ url, auth }: Connector["spec"]): SecretPairing[] {
  if (auth.type === "none" || auth.secret === undefined) return [];
  const { secret } = auth;
  const { origin } = new URL(url);
  const issuer = auth.type === "oauth2" && auth.issuer ? new URL(auth.issuer).origin : origin;
  const direct = { secret, origin: issuer };
  return issuer === origin ? [direct] : [direct, { secret, origin, asToken: true }];
}

/** All of a Sink's secrets are for its one origin. */
export function sinkPairings(sink: Sink): SecretPairing[] {
  const { spec } = sink;
  const origin = sinkOrigin(sink);
  return [
    ...("urlSecret" in spec ? [{ secret: spec.urlSecret, origin }] : []),
    ...(spec.auth.type === "none" ? [] : [{ secret: spec.auth.secret, origin }]),
    ...(spec.signWith ? [{ secret: spec.signWith, origin, asSignature: true as const }] : []),
  ];
}

/**
 * Returns a predicate that tells whether `known` covers a pairing. An origin that is known to receive only
 * tokens or signatures is not thereby allowed to receive the secret itself.
 */
export function pairingMatcher(known: readonly SecretPairing[]): (pairing: SecretPairing) => boolean {
  const pairingKey = ({ secret, origin, asToken, asSignature }: SecretPairing): string =>
    `${origin} ${secretKey(secret)} ${asToken} ${asSignature}`;
  const keys = new Set(known.map(pairingKey));
  return (pairing) =>
    keys.has(pairingKey(pairing)) || keys.has(pairingKey({ secret: pairing.secret, origin: pairing.origin }));
}
