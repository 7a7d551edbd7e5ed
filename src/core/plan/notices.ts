// A plan's notices: things that a reviewer should know, and that the access diff does not show.
import { groupedBy, sortedBy } from "../collections.ts";
import { type Manifest, type ManifestRecord, manifestKey } from "../manifest/manifest.ts";
import {
  describeSecret,
  pairingMatcher,
  type SecretPairing,
  secretPairings,
  sinkPairings,
} from "../manifest/secret.ts";
import { audiencesOverlap } from "../policy/compare-audiences.ts";
import { isGrantHeld } from "../policy/holds.ts";
import type { Permit, Policy } from "../policy/snapshot.ts";
import type { AccessDiff, PlanSide } from "./access-diff.ts";
import type { ManifestPair } from "./changes.ts";
import type { PlanNotice, PlannedChange } from "./plan-format.ts";
import { recordNotices, sinkNotices } from "./sinks.ts";

function pairingsOf(manifest: Manifest): SecretPairing[] {
  if (manifest.kind === "Sink") return sinkPairings(manifest);
  if (manifest.kind !== "Connector" && manifest.kind !== "Issuer") return [];
  const { kind, spec } = manifest;
  const secret = kind === "Issuer" ? spec.clientSecret : spec.adminSecret;
  return [
    ...(kind === "Connector" ? secretPairings(spec) : []),
    ...(secret ? [{ secret, origin: new URL(spec.url).origin }] : []),
  ];
}

function allSecretPairings(objects: readonly ManifestRecord[]): (SecretPairing & { sender: Manifest })[] {
  const sent = objects.flatMap(({ manifest }) =>
    pairingsOf(manifest).map((one) => ({ sender: manifest, ...one })),
  );
  return sortedBy(sent, ({ sender }) => manifestKey(sender));
}

/**
 * Reports each secret that would go to an origin where live state does not send it. Disabled Connectors count on
 * both sides, because the plan that later enables one would not show its URL.
 */
export function credentialNotices(
  before: readonly ManifestRecord[],
  after: readonly ManifestRecord[],
): PlanNotice[] {
  const live = allSecretPairings(before);
  const isPaired = pairingMatcher(live);
  const keyOf = ({ secret, asToken }: SecretPairing): string => `${asToken} ${describeSecret(secret)}`;
  const originOf = new Map(live.map((pairing) => [keyOf(pairing), pairing.origin]));
  const unpaired = allSecretPairings(after).filter((pairing) => !isPaired(pairing));
  return sortedBy(unpaired, ({ sender }) => sender.metadata.name).map(({ sender, ...pairing }) => {
    const { name } = sender.metadata;
    const knownOrigin = originOf.get(keyOf(pairing));
    const sent = { ...pairing, secret: describeSecret(pairing.secret), ...(knownOrigin && { knownOrigin }) };
    if (sender.kind === "Sink") return { type: "sink_secret_to_new_host", sink: name, ...sent };
    return sender.kind === "Issuer"
      ? { type: "issuer_secret_to_new_host", issuer: name, ...sent }
      : { type: "credential_to_new_host", connector: name, ...sent };
  });
}

/** Reports the changes to what receipts keep, and to what Sinks receive. */
export function auditNotices(
  pairs: readonly ManifestPair[],
  desired: readonly ManifestRecord[],
): PlanNotice[] {
  const sinks = desired.flatMap(({ manifest }) => (manifest.kind === "Sink" ? manifest : []));
  return pairs.flatMap(({ before, after }) => {
    if (after?.kind === "Connector")
      return recordNotices(before?.kind === "Connector" ? before : undefined, after, sinks);
    return sinkNotices(
      before?.kind === "Sink" ? before : undefined,
      after?.kind === "Sink" ? after : undefined,
    );
  });
}

/**
 * Reports new and changed Grants that give access which a hold on another Grant has stopped. That includes a held
 * Grant that was only renamed.
 */
export function overlapNotices(
  before: Policy,
  after: PlanSide,
  changedGrants: ReadonlySet<string>,
): PlanNotice[] {
  if (after.holds.size === 0) return [];
  const nameOf = ({ grant }: Permit): string => grant.metadata.name;
  const overlaps = [...after.policy.connectors.values()].flatMap(({ name: connector, tools }) =>
    [...tools.values()].flatMap(({ name: tool, permits }) => {
      const earlier = before.connectors.get(connector)?.tools.get(tool)?.permits ?? [];
      const held = [...earlier, ...permits].filter((permit) => isGrantHeld(after.holds, permit));
      if (held.length === 0) return [];
      return permits.flatMap((permit) => {
        if (!changedGrants.has(nameOf(permit)) || isGrantHeld(after.holds, permit)) return [];
        const overlapping = held.find(({ grant }) => audiencesOverlap(grant.spec.to, permit.grant.spec.to));
        return overlapping === undefined
          ? []
          : [{ grant: nameOf(permit), held: nameOf(overlapping), connector, tool }];
      });
    }),
  );
  const byGrants = groupedBy(overlaps, ({ grant, held }) => `${grant} ${held}`);
  return sortedBy([...byGrants], ([key]) => key).flatMap(([, same]) =>
    same.slice(0, 1).map(({ grant, held, connector }) => {
      const tools = same.map(({ tool }) => tool).sort();
      return { type: "overlaps_held_grant", grant, held, connector, tools };
    }),
  );
}

/** Someone who removes or narrows a Grant to end some access must be told if another Grant still gives it. */
export function remainsNotices(remains: AccessDiff["remains"]): PlanNotice[] {
  return sortedBy([...remains], ([grant]) => grant).map(([grant, through]) => ({
    type: "access_remains",
    grant,
    through: [...through].sort(),
  }));
}

/**
 * The access diff names groups, subjects and roles. A change to an Issuer or a Project changes who is behind those
 * names, so it gets a notice.
 */
export function callerNotices(changes: readonly PlannedChange[]): PlanNotice[] {
  return changes.flatMap(({ kind, name, access }) =>
    (kind === "Project" || kind === "Issuer") && access !== "neutral"
      ? [{ type: "callers_change", kind, name, access }]
      : [],
  );
}
