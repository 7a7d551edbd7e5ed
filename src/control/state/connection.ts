import { type Standing, standingsOf } from "../../core/catalog/observation.ts";
import { digestOf } from "../../core/digest.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { audienceOf, sourceKey } from "../../core/manifest/secret.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { ConnectorPolicy } from "../../core/policy/snapshot.ts";
import type { Revision } from "../../io/postgres/tables/credentials.ts";
import type { Sighting } from "../../io/postgres/tables/observations.ts";

/** A server as seen with one credential, since a token's scopes can change what is listed. */
export interface Target {
  endpoint: string;
  revision: Revision | undefined;
  sighting: Sighting | undefined;
}

/** A Connector together with what git does not hold about it. */
export interface Connection {
  connector: ConnectorPolicy;
  /** Enabled, and not held. Otherwise nothing is sent to it. */
  open: boolean;
  /** What calls use. */
  active: Target | undefined;
  /** A newer credential that has yet to take over. */
  candidate: Target | undefined;
  /** Changes whenever the manifests ask for a new discovery. */
  request: string;
  standings: ReadonlyMap<string, Standing>;
}

export interface Lineage {
  /** This Connector's revisions for its present host, oldest first. */
  revisions: Revision[];
  active: Revision | undefined;
  candidate: Revision | undefined;
}

export function lineageOf({ metadata, spec }: Connector, stored: readonly Revision[]): Lineage {
  const { origin } = new URL(spec.url);
  const label = spec.auth.type === "none" ? undefined : spec.auth.revision;
  const source = sourceKey(spec);
  // A client secret must never pass for a token, nor a token for one, or for that of another URL.
  const own = stored
    .filter((one) => one.connector === metadata.name && one.origin === origin && !one.retiredAt)
    .filter((one) => audienceOf(one.source) === audienceOf(source));
  // Git now names another secret under this label. Neither that label's old one nor any before it may stand in.
  const isReplaced = (one: Revision): boolean => one.label === label && one.source !== source;
  const cut = own.findLastIndex((one) => isReplaced(one) && one.activatedAt !== null);
  const revisions = own.slice(cut + 1).filter((one) => !isReplaced(one));
  const active = revisions.findLast(({ activatedAt }) => activatedAt !== null);
  const candidate = revisions.findLast(
    (revision) => revision.label === label && revision.seq > (active?.seq ?? 0),
  );
  return { revisions, active, candidate };
}

function endpointDigest({ metadata, spec }: Connector, revision: Revision | undefined): string {
  const { url, transport, headers, auth } = spec;
  const carrier = auth.type === "bearer" ? auth.scheme : auth.type === "header" ? auth.header : null;
  return digestOf([metadata.name, url, transport, headers, auth.type, carrier, revision?.id ?? null]);
}

export function connectionOf(
  connector: ConnectorPolicy,
  stored: {
    revisions: readonly Revision[];
    sightings: ReadonlyMap<string, Sighting>;
    holds: ReadonlySet<string>;
  },
): Connection {
  const { manifest, review } = connector;
  const targetOf = (revision: Revision | undefined): Target => {
    const endpoint = endpointDigest(manifest, revision);
    return { endpoint, revision, sighting: stored.sightings.get(endpoint) };
  };
  const anonymous = manifest.spec.auth.type === "none";
  const lineage = lineageOf(manifest, anonymous ? [] : stored.revisions);
  const active = anonymous || lineage.active ? targetOf(lineage.active) : undefined;
  return {
    connector,
    open: manifest.spec.enabled && !stored.holds.has(holdTarget.connector(connector.name)),
    active,
    candidate: lineage.candidate && targetOf(lineage.candidate),
    request: digestOf([
      manifest.spec.discovery.request ?? null,
      manifest.spec.limits,
      review?.digest ?? null,
    ]),
    standings: review ? standingsOf(review.manifest, active?.sighting?.observation ?? undefined) : new Map(),
  };
}

/** Equal for Connectors that reach the same server in the same way, so that one's discovery stands for the other's. */
export function reachOf({ spec: { url, transport, headers, auth } }: Connector): string {
  return digestOf({ url, transport, headers, auth });
}
